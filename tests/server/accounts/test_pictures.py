import io

import pytest
from PIL import Image

from rumpus.server.accounts.pictures import reencode
from rumpus.server.http import Problem


def picture(kind="PNG", size=(600, 300), mode="RGB", colour="red", **options):
    file = io.BytesIO()
    Image.new(mode, size, colour).save(file, kind, **options)
    return file.getvalue()


async def test_any_node_serves_a_picture_until_the_account_is_deleted(site, make_site, other_db):
    ann, visitor = await site.member("Ann"), make_site(other_db).browser()
    assert (await visitor.post("/api/user", files={"userpic": picture()})).status_code == 401
    first, path = [
        (await ann.post("/api/user", files={"userpic": ("../x.html", upload)})).json()["userpic_path"]
        for upload in (picture(colour="blue"), picture("GIF") + b"<script>")
    ]
    assert first != path
    served = await visitor.get(path)
    assert served.headers["content-type"] == "image/png"
    assert b"<script>" not in served.content
    image = Image.open(io.BytesIO(served.content))
    assert (image.size, image.getpixel((0, 0))) == ((256, 128), (255, 0, 0, 255))
    await ann.delete(f"/api/user/{ann.id}")
    assert (await visitor.get(path)).status_code == 404


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "at home"})
    image = Image.open(io.BytesIO(reencode(picture("JPEG", exif=exif))))
    assert (image.size, image.info) == ((128, 256), {})


@pytest.mark.parametrize(
    ("upload", "pixel"),
    [
        (picture(mode="I;16", colour=0x8000), (128, 128, 128, 255)),
        (picture(mode="RGBA", colour=(0, 0, 0, 0)), (0, 0, 0, 0)),
        (picture("JPEG", mode="CMYK", colour=(0, 0, 0, 0)), (255, 255, 255, 255)),
        (picture("WEBP", size=(5000, 1), lossless=True), (255, 0, 0, 255)),
    ],
    ids=["16 bits", "transparent", "CMYK", "thin"],
)
def test_colours_survive(upload, pixel):
    assert Image.open(io.BytesIO(reencode(upload))).getpixel((0, 0)) == pixel


def test_what_is_no_picture_or_too_many_pixels_is_refused():
    for upload in (b"", b"<svg/>", picture()[:80], picture("TIFF")):
        with pytest.raises(Problem, match="not a readable"):
            reencode(upload)
    with pytest.raises(Problem, match="pixels"):
        reencode(picture(size=(6000, 6000), mode="1", colour=0))
