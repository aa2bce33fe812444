"""Sessions that are hard on a small model."""

import base64
import io

from PIL import Image

REQUEST = "Round the totals in cart.py."


def with_edit_and_image(session, steps=0):
    """A limited session, of about 1,500 tokens for each step."""
    session.prompt(REQUEST)
    for step in range(steps):
        log = "".join(f"module {step} line {line}: the totals were checked again\n" for line in range(90))
        session.call(command=f"make module{step}").result(log)
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    data = base64.b64encode(picture.getvalue()).decode()
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    session.prompt([{"type": "text", "text": "It should look like this."}, image])
    session.prompt("Keep the cents.")
    session.call(
        "Edit", file_path=f"{session.cwd}/cart.py", old_string="total", new_string="round(total)"
    ).result()
    return session.call("Read", file_path=f"{session.cwd}/cart.png").result([image]).limit()
