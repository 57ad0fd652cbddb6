"""Runs in the peer's environment: registers each `before` and `after` of the .npz files named, and saves the flow."""

import sys
import time
from pathlib import Path

import itk
import numpy as np


def register(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """elastix's default B-spline map, with 4 levels and a grid of 1/16 of the side, and the CPU time of registering."""
    fixed, moving = (itk.image_from_array(image.astype(np.float32)) for image in (after, before))
    parameters = itk.ParameterObject.New()
    parameters.AddParameterMap(parameters.GetDefaultParameterMap("bspline", 4, max(after.shape) / 16))
    parameters.SetParameter("WriteResultImage", "false")
    method = itk.ElastixRegistrationMethod.New(fixed, moving, parameter_object=parameters, number_of_threads=1)
    start = time.process_time()
    method.UpdateLargestPossibleRegion()
    seconds = time.process_time() - start
    field = itk.transformix_deformation_field(moving, method.GetTransformParameterObject())
    return itk.array_from_image(field), seconds


if __name__ == "__main__":
    itk.MultiThreaderBase.SetGlobalDefaultNumberOfThreads(1)
    for path in map(Path, sys.argv[1:]):
        flow, seconds = register(**np.load(path))
        np.savez(path.with_suffix(".elastix.npz"), flow=flow, seconds=seconds)
