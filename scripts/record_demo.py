"""Remake docs/demo.gif from the real app. Usage: python -m scripts.record_demo"""

import io
import tempfile
import time

from PIL import Image

from gnnlab.machine import ROOT
from tests.servers import SETTLED, chromium, new_page, server, settle

WIDTH, HEIGHT = 1024, 576


def main() -> None:
    shots = []
    with tempfile.TemporaryDirectory() as cache, server(cache) as app, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{app.url}/?depth=2")
        settle(page)
        shots.append((time.monotonic() - 1.5, page.screenshot()))
        slider = page.get_by_role("slider", name="Depth")
        for _ in range(5):  # six layers a press
            slider.press("PageUp")
        page.locator("[data-gnnlab-busy=true]").first.wait_for(state="attached")
        while not page.evaluate(SETTLED):
            shots.append((time.monotonic(), page.screenshot()))
        settle(page)
        shots.append((time.monotonic(), page.screenshot()))
    times = [at for at, _ in shots]
    durations = [1000 * (b - a) for a, b in zip(times, [*times[1:], times[-1] + 4], strict=True)]
    images = [
        Image.open(io.BytesIO(shot))
        .convert("RGB")
        .resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)
        for _, shot in shots
    ]
    palette = images[-1].quantize(200, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(
        ROOT / "docs/demo.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


if __name__ == "__main__":
    main()
