import subprocess
import sys

from retouchlab.commands import terminal


def test_help_loads_no_heavy_library():
    heavy = {"numpy", "pandas", "sqlalchemy", "flask", "pydantic", "matplotlib", "PIL"}
    code = f"import sys, retouchlab.commands.app; print(sorted(sys.modules.keys() & {heavy}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_json_is_strict(capsys):
    terminal.print_json({"value": float("nan"), "pair": (1, 2.5)})
    assert "".join(capsys.readouterr().out.split()) == '{"value":null,"pair":[1,2.5]}'


def test_users_text_cannot_command_the_terminal():
    assert terminal.printable("a\x1b[2Jb\nc") == "a?[2Jb\nc"
