"""Every option of nvcc, declared once. Importing the families fills `registry.FLAGS`."""

from nvcc_compat.flags import (  # noqa: F401
    device_code,
    driver,
    floating_point,
    language,
    paths,
    phases,
    tools,
    warnings,
)
