import gzip
import os

import pytest

from textgraph.errors import TextgraphError
from textgraph.formats import open_output


def test_a_failed_write_leaves_the_old_file_and_nothing_else(save, tmp_path):
    path = save("old")
    with pytest.raises(KeyboardInterrupt), open_output(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_gzip_is_told_from_the_name(tmp_path):
    with open_output(tmp_path / "new" / "out.GZ") as stream:
        stream.write("é\n")
    assert gzip.decompress((tmp_path / "new" / "out.GZ").read_bytes()) == "é\n".encode()


def test_an_input_is_not_overwritten_under_any_name(save, tmp_path):
    text, spans = save("text", "in/a.txt"), save("", "in/a.ann")
    (tmp_path / "soft").symlink_to(text)
    os.link(text, tmp_path / "hard")
    for output in text, tmp_path / "soft", tmp_path / "hard", tmp_path / "in/../in/a.txt":
        for source in text, text.parent, spans:
            with (
                pytest.raises(TextgraphError, match="also the input"),
                open_output(output, [source]),
            ):
                pass
    assert text.read_text() == "text"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with open_output(tmp_path / "pipe") as stream:
        stream.write("a")
    assert os.read(reader, 9) == b"a"
    os.close(reader)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(TextgraphError, match="cannot be written"), open_output(tmp_path):
        pass
