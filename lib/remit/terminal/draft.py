"""The line that is being typed while a turn has the screen."""

import re

from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys


class Draft:
    def __init__(self) -> None:
        self.text = ""
        self._escaped = False

    def press(self, pressed: KeyPress) -> str:
        """Gives the line when the key enters it."""
        with_alt, self._escaped = self._escaped, pressed.key == Keys.Escape
        match pressed.key:
            case Keys.ControlM | Keys.ControlJ if with_alt:
                self.text += "\n"
            case Keys.ControlM | Keys.ControlJ:
                return self.take().strip()
            case Keys.ControlD if not self.text:
                return "/exit"
            case Keys.Backspace:
                self.text = self.text[:-1]
            case Keys.ControlW:
                self.text = self.text.rstrip().rpartition(" ")[0]
                self.text += " " * bool(self.text)
            case Keys.ControlU:
                self.text = ""
            case key if key == Keys.BracketedPaste or not isinstance(key, Keys):
                self.text += re.sub(r"\r\n?", "\n", pressed.data)
        return ""

    def take(self) -> str:
        text, self.text = self.text, ""
        return text
