"""The versions of the measurement, and how a model that was trained on an earlier one gets its statistics.

Method 1 counted all motion as a warp. Method 2 takes out what only carries a face or a person along. They share the
flow and every other statistic, so each pair is measured by both, and a table has four more columns for method 1.
"""

METHOD_VERSION = 2  # Raise it with any change that moves a statistic: caches and trained models are keyed by it.

METHOD_1_COLUMNS = {
    name: f"method_1_{name}" for name in ("face_warp_mean", "face_warp_sd", "body_warp_mean", "body_warp_sd")
}
