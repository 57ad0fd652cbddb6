"""Edits with a known answer, for the tests and the benchmark. None uses the code under test."""

import io

import cv2
import numpy as np
from PIL import Image


def warp(image, flow):
    """after(x) = image(x + flow(x))."""
    y, x = np.indices(image.shape[:2], np.float32)
    flow = flow.astype(np.float32)
    return cv2.remap(image, x + flow[..., 0], y + flow[..., 1], cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)


def offsets(shape, centre):
    y, x = np.indices(shape[:2], np.float32)
    return np.dstack([x - centre[0], y - centre[1]]).astype(np.float32)


def bump(shape, centre, sigma):
    return np.exp(-(offsets(shape, centre) ** 2).sum(axis=-1, keepdims=True) / np.float32(2 * sigma**2))


def to_uint8(image):
    return np.clip(np.rint(image), 0, 255).astype(np.uint8)


def jpeg(image, quality=85):
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=quality)
    return np.array(Image.open(buffer))


def resize(image, zoom, kernel=Image.Resampling.LANCZOS):
    size = round(image.shape[1] * zoom), round(image.shape[0] * zoom)
    return np.array(Image.fromarray(image).resize(size, kernel))


def expose(image, gains):
    """Multiply the light, in all channels or in each, with clipping."""
    return to_uint8(255 * ((image / 255) ** 2.2 * gains) ** (1 / 2.2))


def blend(image, edited, mask, feather=2.0):
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), feather)[..., None]
    return to_uint8(image + alpha * (edited.astype(np.float32) - image))


def smooth(image, mask, sigma):
    return blend(image, cv2.GaussianBlur(image, (0, 0), sigma), mask)


def sharpen(image, mask, sigma, amount):
    plain = image.astype(np.float32)
    return blend(image, plain + amount * (plain - cv2.GaussianBlur(plain, (0, 0), sigma)), mask)


def narrowing(mask, share, feather):
    """The flow that narrows what `mask` covers by `share` of its width, fading out over `feather` pixels."""
    distance = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    fade = 0.5 + 0.5 * np.cos(np.pi * np.minimum(distance / feather, 1))
    across = offsets(mask.shape, (np.nonzero(mask)[1].mean(), 0))[..., 0]
    return np.dstack([fade * across * share / (1 - share), np.zeros_like(fade)]).astype(np.float32)


def liquify(person, peak, rng, widths=(0.04, 0.1)):
    """Five Gaussian pushes and a bloat on the person, moving no pixel by more than `peak`."""
    places, side = np.argwhere(person)[:, ::-1], max(person.shape)
    flow = np.zeros((*person.shape, 2), np.float32)
    for _ in range(5):
        angle, sigma = rng.uniform(0, 2 * np.pi), rng.uniform(*widths) * side
        flow += bump(person.shape, rng.choice(places), sigma) * sigma * np.array([np.cos(angle), np.sin(angle)])
    centre = rng.choice(places)
    flow -= bump(person.shape, centre, rng.uniform(*widths) * side) * offsets(person.shape, centre)
    return flow * peak / np.linalg.norm(flow, axis=-1).max()


def retouch_tone(image, person, rng):
    """Local blur, a change of contrast and brightness, local brightening, and JPEG 85."""
    places, side = np.argwhere(person)[:, ::-1], max(person.shape)
    edited = image.astype(np.float32)
    blurred = cv2.GaussianBlur(edited, (0, 0), rng.uniform(1, 2) * side / 512)
    edited += np.minimum(1.5 * bump(image.shape, rng.choice(places), 0.1 * side), 1) * (blurred - edited)
    edited = (edited - 128) * rng.uniform(0.85, 1.15) + 128 + rng.uniform(-12, 12)
    edited += rng.uniform(15, 30) * bump(image.shape, rng.choice(places), rng.uniform(0.05, 0.12) * side)
    return jpeg(to_uint8(edited))


def textured(image, person):
    """The 30% of the person's pixels with the most local gradient."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    energy = cv2.GaussianBlur(np.hypot(*np.gradient(grey)), (0, 0), 2)
    return person & (energy >= np.quantile(energy[person], 0.7))


def reshape_features(shape, landmarks, rng):
    """The flow of sharp, local edits on MediaPipe's mesh: both eyes resized, the mouth resized and the nose moved."""
    width = np.linalg.norm(landmarks[234] - landmarks[454])
    eyes, mouth = rng.choice([-1, 1], 2) * rng.uniform(0.12, 0.25, 2)
    flow = np.zeros((*shape[:2], 2), np.float32)
    for points, radius, zoom, push in [
        ([33, 133], 0.14, eyes, 0),
        ([263, 362], 0.14, eyes, 0),
        ([61, 291], 0.24, mouth, 0),
        ([1], 0.16, 0, rng.choice([-0.03, 0.03])),
    ]:
        away = offsets(shape, landmarks[points].mean(axis=0))
        distance = np.linalg.norm(away, axis=-1, keepdims=True) / (radius * width)
        fade = 0.5 + 0.5 * np.cos(np.pi * np.clip(2 * distance - 1, 0, 1))
        flow += fade * (zoom * away + np.array([0, push * width]))
    return flow


def endpoint_error(flow, truth, scored):
    return float(np.linalg.norm(flow[scored] - truth[scored], axis=-1).mean())


def narrow_face(image, regions, share=0.05):
    return warp(image, narrowing(regions.face, share, 0.15 * regions.scale))


def slim_body(image, regions, share=0.05):
    """Narrow the figure below the neck."""
    chin = np.nonzero(regions.face)[0].max()
    below = np.clip((np.arange(len(image)) - chin) / (0.3 * regions.scale), 0, 1)[:, None, None]
    return warp(image, below * narrowing(regions.person, share, 0.5 * regions.scale))


def transform_face(image, regions, share):
    """Narrow the face and enlarge the eyes by `share`, and smooth the skin strongly."""
    flow = np.zeros((*image.shape[:2], 2), np.float32)
    for corners in [33, 133], [263, 362]:
        away = offsets(image.shape, regions.landmarks[corners].mean(axis=0))
        distance = np.linalg.norm(away, axis=-1, keepdims=True) / (0.2 * regions.scale)
        flow -= (0.5 + 0.5 * np.cos(np.pi * np.clip(2 * distance - 1, 0, 1))) * away * share / (1 + share)
    return warp(warp(smooth_face(image, regions, 0.02), flow), narrowing(regions.face, share, 0.4 * regions.scale))


def stretch(image, share=0.01):
    """Resize in height alone."""
    size = image.shape[1], round(len(image) * (1 + share))
    return np.array(Image.fromarray(image).resize(size, Image.Resampling.LANCZOS))


def lift_head(image, regions, share=0.01):
    """Raise head and shoulders by `share` of the photo's height, stretching the chest."""
    chin = np.nonzero(regions.face)[0].max()
    rise = np.interp((np.arange(len(image)) - chin) / regions.scale, [0.8, 2.5], [share * len(image), 0])
    return warp(image, np.ones((*image.shape[:2], 1)) * rise[:, None, None] * [0, 1])


def lengthen_legs(image, hips, share):
    """Stretch all below the row `hips`."""
    below = np.maximum(np.arange(len(image)) - hips, 0)[:, None, None]
    return warp(image, np.ones((*image.shape[:2], 1)) * below * [0, -share / (1 + share)])


def drag_person(image, regions, x, y=0):
    """Move the person, dragging the background along as Liquify does."""
    distance = cv2.distanceTransform((~regions.person).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    fade = 0.5 + 0.5 * np.cos(np.pi * np.clip((distance - np.hypot(x, y)) / regions.scale, 0, 1))
    return warp(image, fade[..., None] * [-x, -y])


def paste_person(image, person, x, y=0):
    """Cut the person out, paint over the hole, and paste them in elsewhere."""
    empty = cv2.inpaint(image, cv2.dilate(person.astype(np.uint8), np.ones((5, 5))), 2, cv2.INPAINT_TELEA)
    flow = np.full((*person.shape, 2), [-x, -y])
    return blend(empty, warp(image, flow), warp(person.astype(np.float32), flow), feather=0.7)


def smooth_face(image, regions, share=0.01):
    """Blur the face by `share` of its width."""
    return smooth(image, regions.face, share * regions.scale)


def sharpen_face(image, regions, amount):
    return sharpen(image, regions.face, 0.01 * regions.scale, amount)


def move(image, x=0.0, y=0.0, degrees=0.0):
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1) + np.array([[0, 0, x], [0, 0, y]])
    return cv2.warpAffine(image, matrix, (width, height), flags=cv2.INTER_LINEAR)


HARMLESS = {
    "JPEG 85": jpeg,
    "exposure +2/3 stop": lambda image: expose(image, 1.6),
    "exposure -2/3 stop": lambda image: expose(image, 0.63),
    "white balance": lambda image: expose(image, np.array([1.25, 1, 0.75])),
    "cropping": lambda image: image[7:-40, 33:-18],
    "shifting by 5.5, 3.5 px": lambda image: move(image, 5.5, 3.5),
    "turning by 2°": lambda image: move(image, degrees=2),
    "halving": lambda image: resize(image, 0.5, Image.Resampling.BILINEAR),
    "enlarging by half": lambda image: resize(image, 1.5, Image.Resampling.BICUBIC),
}
