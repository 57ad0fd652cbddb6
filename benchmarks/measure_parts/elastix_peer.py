"""Runs in the peer's environment: registers `before` and `after` of each .npz file named, and saves the flow.

The first argument is JSON: `cells`, the spline's cells along the longer side, `masked`, and elastix's own parameters.
"""

import json
import sys
import time
from pathlib import Path

import itk
import numpy as np


def register(before: np.ndarray, after: np.ndarray, mask: np.ndarray, setting: dict) -> tuple[np.ndarray, float]:
    """The flow by elastix's B-spline map with 4 levels, and the CPU time of registering."""
    fixed, moving = (itk.image_from_array(image.astype(np.float32)) for image in (after, before))
    parameters = itk.ParameterObject.New()
    parameters.AddParameterMap(parameters.GetDefaultParameterMap("bspline", 4, max(after.shape) / setting["cells"]))
    for name, value in (setting["parameters"] | {"WriteResultImage": "false"}).items():
        parameters.SetParameter(name, value)
    method = itk.ElastixRegistrationMethod.New(fixed, moving, parameter_object=parameters, number_of_threads=1)
    if setting["masked"]:
        method.SetFixedMask(itk.image_from_array(mask.astype(np.uint8)))
    start = time.process_time()
    method.UpdateLargestPossibleRegion()
    seconds = time.process_time() - start
    field = itk.transformix_deformation_field(moving, method.GetTransformParameterObject())
    return itk.array_from_image(field), seconds


if __name__ == "__main__":
    itk.MultiThreaderBase.SetGlobalDefaultNumberOfThreads(1)
    for path in map(Path, sys.argv[2:]):
        flow, seconds = register(**np.load(path), setting=json.loads(sys.argv[1]))
        np.savez(path.with_suffix(".elastix.npz"), flow=flow, seconds=seconds)
