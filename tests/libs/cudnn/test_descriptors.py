"""Descriptors give back what they were given, derive the manual's shapes, and refuse nonsense."""

import ctypes

import numpy as np
import pytest

from tests.libs.cudnn.driver import OUT

# The values of cuDNN's enums.
FLOAT, DOUBLE, HALF, INT8X4 = 0, 1, 2, 5
NCHW, NHWC, VECT_C = 0, 1, 2
NO_MEMBER = 99


def numbers(count):
    return np.full(count, -1, np.int32)


def tensor(dnn, *dims, dtype=FLOAT):
    return dnn.descriptor("Tensor", NCHW, dtype, len(dims), dims, setter="SetTensorNdDescriptorEx")


def filter_of(dnn, *dims):
    return dnn.descriptor("Filter", FLOAT, NCHW, len(dims), dims, setter="SetFilterNdDescriptor")


# A kind of descriptor, the name of a setter and getter, and their values.
ROUND_TRIPS = [
    ("Filter", "Filter4dDescriptor", (HALF, NHWC, 7, 3, 5, 2)),
    ("Convolution", "Convolution2dDescriptor", (1, 0, 2, 3, 4, 5, 0, DOUBLE)),
    ("Convolution", "ConvolutionGroupCount", (6,)),
    ("Convolution", "ConvolutionMathType", (2,)),
    ("Convolution", "ConvolutionReorderType", (1,)),
    ("Pooling", "Pooling2dDescriptor", (2, 1, 3, 4, 1, 0, 2, 5)),
    ("Activation", "ActivationDescriptor", (3, 1, 6.5)),
    ("Activation", "ActivationDescriptorSwishBeta", (0.25,)),
]


@pytest.mark.parametrize(("kind", "name", "values"), ROUND_TRIPS)
def test_a_getter_gives_what_was_set_and_a_bad_value_changes_nothing(dnn, kind, name, values):
    made = dnn.descriptor(kind, *values, setter=f"Set{name}")
    for place in (place for place, value in enumerate(values) if isinstance(value, int)):
        spoiled = [*values[:place], -1, *values[place + 1 :]]
        assert dnn.status(f"Set{name}", made, *spoiled) == "BAD_PARAM"
    got = getattr(dnn, f"Get{name}")(made, *[OUT] * len(values))
    assert got == (values if len(values) > 1 else values[0])
    assert dnn.status(f"Set{name}", None, *values) == "BAD_PARAM"
    assert dnn.status(f"Get{name}", None, *[OUT] * len(values)) == "BAD_PARAM"
    assert dnn.status(f"Create{kind}Descriptor", None) == "BAD_PARAM"
    assert dnn.status(f"Destroy{kind}Descriptor", None) == "SUCCESS"


@pytest.mark.parametrize(("layout", "strides"), [(NCHW, (60, 20, 5, 1)), (NHWC, (60, 1, 15, 3))])
def test_a_format_gives_strides(dnn, layout, strides):
    made = dnn.descriptor("Tensor", layout, HALF, 2, 3, 4, 5, setter="SetTensor4dDescriptor")
    assert dnn.GetTensor4dDescriptor(made, *[OUT] * 9) == (HALF, 2, 3, 4, 5, *strides)
    assert dnn.GetTensorSizeInBytes(made, OUT) == 240


def test_the_size_of_a_strided_tensor_ends_with_its_last_element(dnn):
    settings = DOUBLE, 2, 3, 4, 5, 1000, 100, 10, 2
    made = dnn.descriptor("Tensor", *settings, setter="SetTensor4dDescriptorEx")
    assert dnn.GetTensor4dDescriptor(made, *[OUT] * 9) == settings
    assert dnn.GetTensorSizeInBytes(made, OUT) == (1000 + 200 + 30 + 8 + 1) * 8


@pytest.mark.parametrize("room", [2, 5, 7])
def test_nd_getters_fill_only_the_room_that_they_are_given(dnn, room):
    def padded(*values):
        return [*values[:room], *[-1] * 8][:8]

    a, b = numbers(8), numbers(8)
    assert dnn.GetTensorNdDescriptor(tensor(dnn, 2, 3, 4, 5, 6), room, OUT, OUT, a, b) == (FLOAT, 5)
    assert (list(a), list(b)) == (padded(2, 3, 4, 5, 6), padded(360, 120, 30, 6, 1))

    a, made = numbers(8), filter_of(dnn, 6, 5, 4, 3, 2)
    assert dnn.GetFilterNdDescriptor(made, room, OUT, OUT, OUT, a) == (FLOAT, NCHW, 5)
    assert list(a) == padded(6, 5, 4, 3, 2)
    assert dnn.GetFilterSizeInBytes(made, OUT) == 720 * 4

    lists = [3, 2, 4], [1, 5, 2], [6, 7, 8]
    got = [numbers(8) for _ in lists]
    made = dnn.descriptor("Convolution", 3, *lists, 0, HALF, setter="SetConvolutionNdDescriptor")
    assert dnn.GetConvolutionNdDescriptor(made, room, OUT, *got, OUT, OUT) == (3, 0, HALF)
    assert [list(each) for each in got] == [padded(*each) for each in lists]

    got = [numbers(8) for _ in lists]
    made = dnn.descriptor("Pooling", 1, 1, 3, *lists, setter="SetPoolingNdDescriptor")
    assert dnn.GetPoolingNdDescriptor(made, room, OUT, OUT, OUT, *got) == (1, 1, 3)
    assert [list(each) for each in got] == [padded(*each) for each in lists]


@pytest.mark.parametrize(
    ("setter", "settings", "status"),
    [
        ("4dDescriptor", (NCHW, FLOAT, 1, 0, 1, 1), "BAD_PARAM"),
        ("4dDescriptor", (NO_MEMBER, FLOAT, 1, 1, 1, 1), "BAD_PARAM"),
        ("4dDescriptor", (NCHW, NO_MEMBER, 1, 1, 1, 1), "BAD_PARAM"),
        ("4dDescriptor", (VECT_C, FLOAT, 1, 4, 1, 1), "BAD_PARAM"),
        ("4dDescriptor", (VECT_C, INT8X4, 1, 4, 1, 1), "NOT_SUPPORTED"),
        ("4dDescriptor", (NCHW, FLOAT, *[1 << 16] * 4), "NOT_SUPPORTED"),
        ("4dDescriptorEx", (FLOAT, 1, 1, 1, 1, 1, 1, -1, 1), "BAD_PARAM"),
        ("4dDescriptorEx", (FLOAT, 3, 1, 1, 1, 1 << 30, 1, 1, 1), "NOT_SUPPORTED"),
        ("NdDescriptor", (FLOAT, 9, [1] * 9, [1] * 9), "NOT_SUPPORTED"),
        ("NdDescriptor", (FLOAT, 0, [1], [1]), "BAD_PARAM"),
        ("NdDescriptor", (FLOAT, 4, None, [1] * 4), "BAD_PARAM"),
        ("NdDescriptor", (FLOAT, 4, [1] * 4, None), "BAD_PARAM"),
    ],
)
def test_a_bad_tensor_leaves_the_descriptor_as_it_was(dnn, setter, settings, status):
    made = tensor(dnn, 2, 3, 4, 5)
    assert dnn.status(f"SetTensor{setter}", made, *settings) == status
    assert dnn.GetTensor4dDescriptor(made, *[OUT] * 9) == (FLOAT, 2, 3, 4, 5, 60, 20, 5, 1)


def test_output_dimensions_count_the_places_where_a_window_fits(dnn):
    generator = np.random.default_rng(5)
    for _ in range(60):
        size, window, stride, dilation = map(int, generator.integers(1, [12, 6, 4, 4]))
        pad, x = int(generator.integers(3)), tensor(dnn, 2, 6, size, 9)
        settings = pad, 0, stride, 1, dilation, 1, 1, FLOAT
        convolution = dnn.descriptor("Convolution", *settings, setter="SetConvolution2dDescriptor")
        dnn.SetConvolutionGroupCount(convolution, 2)
        settings = 0, 0, window, 2, pad, 0, stride, 1
        pooling = dnn.descriptor("Pooling", *settings, setter="SetPooling2dDescriptor")
        for kind, operands, channels, step in (
            ("Convolution", (convolution, x, filter_of(dnn, 4, 3, window, 2)), 4, dilation),
            ("Pooling", (pooling, x), 6, 1),
        ):
            starts = range(-pad, size + pad, stride)
            count = sum(start + (window - 1) * step < size + pad for start in starts)
            dims = numbers(4)
            status = dnn.status(f"Get{kind}NdForwardOutputDim", *operands, 4, dims)
            if count == 0:
                assert (status, list(dims)) == ("BAD_PARAM", [-1] * 4)
                continue
            flat = getattr(dnn, f"Get{kind}2dForwardOutputDim")(*operands, *[OUT] * 4)
            assert flat == tuple(dims) == (2, channels, count, 8)


@pytest.mark.parametrize(
    ("mode", "dtype", "expected"),
    [("SPATIAL", HALF, (FLOAT, 1, 3, 1, 1)), ("PER_ACTIVATION", DOUBLE, (DOUBLE, 1, 3, 4, 5))],
)
def test_batch_norm_parameters(dnn, mode, dtype, expected):
    derived = dnn.descriptor("Tensor")
    dnn.DeriveBNTensorDescriptor(derived, tensor(dnn, 2, 3, 4, 5, dtype=dtype), mode)
    assert dnn.GetTensor4dDescriptor(derived, *[OUT] * 9)[:5] == expected


@pytest.mark.parametrize("beta", [0.0, 0.5])
def test_a_transformation_pads(dnn, random, beta):
    before, after = [0, 1, 2, 0], [1, 0, 1, 3]
    transform = dnn.descriptor("TensorTransform", 4, NHWC, before, after, None, "FOLD")
    got = numbers(4), numbers(4), numbers(2)
    assert dnn.GetTensorTransformDescriptor(transform, 4, OUT, *got, OUT) == (NHWC, 0)
    assert [list(each) for each in got] == [before, after, [1, 1]]

    values, derived = random((2, 3, 2, 2)), dnn.descriptor("Tensor")
    padded = np.pad(values, list(zip(before, after, strict=True)))
    assert dnn.InitTransformDest(transform, dnn.tensor(values), derived, OUT) == padded.nbytes
    assert dnn.GetTensor4dDescriptor(derived, *[OUT] * 9) == (FLOAT, 3, 4, 5, 5, 100, 1, 20, 4)
    prior = random(padded.shape)
    for call, make in ((dnn.TransformTensorEx, dnn.tensor), (dnn.TransformFilter, dnn.filter)):
        output = make(prior if beta else prior * np.nan, "NHWC")
        call(transform, 2.0, *make(values), beta, *output)
        assert (output.get() == 2 * padded + beta * prior).all()

    dnn.SetTensorTransformDescriptor(transform, 4, NHWC, None, None, [2, 2], "FOLD")
    size = ctypes.pointer(ctypes.c_size_t())
    status = dnn.status("InitTransformDest", transform, dnn.tensor(values), derived, size)
    assert status == "NOT_SUPPORTED"
