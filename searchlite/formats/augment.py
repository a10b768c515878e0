"""SimCLR's random views of a picture."""

import random

from PIL import Image, ImageEnhance, ImageFilter, ImageOps


def random_view(picture: Image.Image, chance: random.Random) -> Image.Image:
    area, aspect = chance.uniform(0.25, 1), (4 / 3) ** chance.uniform(-1, 1)
    width = picture.width * min(1, (area * aspect) ** 0.5)
    height = picture.height * min(1, (area / aspect) ** 0.5)
    left, top = chance.uniform(0, picture.width - width), chance.uniform(0, picture.height - height)
    view = picture.crop((int(left), int(top), int(left + width) + 1, int(top + height) + 1))
    view.thumbnail((448, 448))
    if chance.random() < 0.5:
        view = ImageOps.mirror(view)
    if chance.random() < 0.8:
        for quality in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
            view = quality(view).enhance(chance.uniform(0.5, 1.5))
        hue, *rest = view.convert("HSV").split()
        shift = chance.randint(-25, 25)
        view = Image.merge("HSV", [hue.point(lambda value: (value + shift) % 256), *rest])
        view = view.convert("RGB")
    if chance.random() < 0.2:
        view = view.convert("L").convert("RGB")
    if chance.random() < 0.5:
        view = view.filter(ImageFilter.GaussianBlur(chance.uniform(0.1, 2) * max(view.size) / 224))
    return view
