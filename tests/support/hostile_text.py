"""Text that breaks other tools. Each maker gives about `size` characters."""


def repeated(pattern):
    return lambda size: pattern * max(1, size // len(pattern))


HOSTILE = {
    "no punctuation": repeated("the mayor said that he met her and the police "),
    "one token": repeated("x"),
    "digits": repeated("12 3,456 7.8 90 "),
    "brackets": repeated("([{( <"),
    "dots": repeated(". .. ... "),
    "quotes": repeated('"\'“ he said " '),
    "unclosed HTML": repeated('<div><a href="x <p>Police '),
    "emoji": repeated("🙂👨‍👩‍👧 🇰🇪 "),
    "combining marks": repeated("Z̵̢̈́a" + "\u0301" * 9 + " "),
    "right to left": repeated("\u202eقال الرئيس في القاهرة. שלום "),
    "control characters": repeated("a\x00\x07 \x1b[2J\x7f\x85b\t"),
    "lone surrogates": repeated("Ana \ud83d said \udc00. "),
    "Chinese": repeated("警方周五在上海逮捕了两名男子。"),
    "German": repeated("Die Polizei hat am Freitag zwei Männer festgenommen. "),
    "one name": repeated("Ana Ruiz "),
    "a list of names": repeated("Ana, Ben, Kenya and "),
    "one event": repeated("killed, attacked and said "),
    "empty lines": repeated("\n\n \r\n"),
    "a word a line": repeated("He\n"),
}
