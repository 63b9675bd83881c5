"""usage: operators.py PLEACH [TRIALS]

Holds seeded random calls of the operators with the most settings to ONNX Runtime.
"""

import pathlib
import sys
import tempfile

import numpy
import onnx
import reference

random = numpy.random.default_rng(7)
CASES = []


def case(make):
    CASES.append(make)


def pick(*options):
    return options[random.integers(len(options))]


def sizes(count, least=1, most=4):
    return random.integers(least, most + 1, count).tolist()


def values(shape, element=numpy.float32):
    if numpy.issubdtype(element, numpy.integer):
        limits = numpy.iinfo(element)
        return numpy.asarray(
            random.integers(max(limits.min, -99), min(limits.max, 200), shape), element
        )
    return numpy.asarray(random.normal(size=shape), element)


def perhaps(value):
    return pick(value, None)


def scales(shape):
    return numpy.asarray(random.uniform(0.01, 0.1, shape), numpy.float32)


@case
def recurrent():
    name, gates, functions = pick(("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3))
    steps, batch, depth, hidden = sizes(4)
    direction, count = pick(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    settings = {"direction": direction, "hidden_size": hidden, "clip": perhaps(0.8)}
    names = [pick("Sigmoid", "Tanh", "Softsign") for _ in range(functions * count)]
    settings["activations"] = perhaps(names)
    inputs = [values((steps, batch, depth))]
    inputs += [values((count, gates * hidden, size)) for size in (depth, hidden)]
    inputs += [perhaps(values((count, 2 * gates * hidden)))]
    inputs += [perhaps(numpy.array(sizes(batch, 1, steps), numpy.int32))]
    inputs += [perhaps(values((count, batch, hidden))) for _ in range(1 + (name == "LSTM"))]
    if name == "LSTM":
        inputs.append(perhaps(values((count, 3 * hidden))))
        settings["input_forget"] = pick(0, 1)
    if name == "GRU":
        settings["linear_before_reset"] = pick(0, 1)
    return name, inputs, settings, 2 + (name == "LSTM")


@case
def transposed_convolution():
    rank, groups, channels, filters = pick(1, 2, 3), *sizes(3, 1, 3)
    strides, kernel = sizes(rank, 1, 3), sizes(rank, 3, 4)
    settings = {"group": groups, "strides": strides, "dilations": sizes(rank, 1, 2)}
    settings["output_padding"] = [int(random.integers(stride)) for stride in strides]
    settings |= pick(
        {"pads": sizes(2 * rank, 0, 1)}, {"auto_pad": pick("SAME_UPPER", "SAME_LOWER")}
    )
    x = values([2, groups * channels, *sizes(rank)])
    weights = values([groups * channels, filters, *kernel])
    return "ConvTranspose", [x, weights, perhaps(values(groups * filters))], settings, 1


@case
def einsum():
    extents = dict(zip("abcde", sizes(5)))
    terms = ["".join(pick(*extents) for _ in range(pick(1, 2, 3))) for _ in range(pick(1, 2, 3))]
    kept = [letter for letter in random.permutation(sorted(set("".join(terms)))) if pick(0, 1)]
    dots, batch = pick(("", []), ("...", sizes(2)))
    equation = ",".join(dots + term for term in terms) + pick("", "->" + dots + "".join(kept))
    inputs = [values(batch + [extents[letter] for letter in term]) for term in terms]
    return "Einsum", inputs, {"equation": equation}, 1


@case
def top():
    x = values(sizes(3), numpy.int32) % 3
    axis = pick(-1, 0, 1)
    count = numpy.array(sizes(1, 0, x.shape[axis]))
    return "TopK", [x, count], {"axis": axis, "largest": pick(0, 1)}, 2


@case
def suppression():
    images, classes, count = *sizes(2), pick(1, 9, 40)
    inputs = [abs(values((images, count, 4))), values((images, classes, count))]
    inputs += [numpy.array([pick(0, 3, 99)]), scales(1) * 6, perhaps(values(1))]
    return "NonMaxSuppression", inputs, {"center_point_box": pick(0, 1)}, 1


@case
def by_elements():
    x = values(sizes(3), pick(numpy.float32, numpy.int8, numpy.int64))
    axis = pick(-1, 0, 1)
    indices = random.integers(-x.shape[axis], x.shape[axis], [sizes(1, 1, n)[0] for n in x.shape])
    settings = {"axis": axis, "reduction": pick("none", "add", "mul", "max", "min")}
    scatter = "ScatterElements", [x, indices, values(indices.shape, x.dtype)], settings, 1
    return pick(scatter, ("GatherElements", [x, indices], {"axis": axis}, 1))


@case
def by_rows():
    x, batch, depth, count = values(sizes(4)), pick(0, 0, 1), pick(1, 2, 3), pick(1, 3)
    bounds = numpy.array(x.shape[batch : batch + depth])
    indices = random.integers(-bounds, bounds, [*x.shape[:batch], count, depth])
    if batch or pick(0, 1):
        return "GatherND", [x, indices], {"batch_dims": batch}, 1
    return "ScatterND", [x, indices, values([count, *x.shape[depth:]])], {"reduction": "add"}, 1


@case
def quantised():
    element, shape, axis = (
        pick(numpy.int8, numpy.uint8, numpy.int16),
        sizes(3, 2, 5),
        pick(-1, 0, 1),
    )
    blocks = list(shape)
    blocks[axis] = (shape[axis] + 1) // 2
    form, block = pick(([], 0), ([shape[axis]], 0), (blocks, 2))
    name, x = pick(
        ("QuantizeLinear", values(shape) * 9), ("DequantizeLinear", values(shape, element))
    )
    return name, [x, scales(form), values(form, element)], {"axis": axis, "block_size": block}, 1


@case
def integer_product():
    first, second = pick((numpy.uint8, numpy.uint8), (numpy.int8, numpy.int8))
    kind, shapes, settings = pick(
        ("MatMul", ([2, 3, 5], [5, 4]), {}),
        ("Conv", ([1, 4, 5, 5], [4, 2, 3, 3]), {"group": 2, "pads": [1, 0, 2, 1]}),
    )
    a, b = values(shapes[0], first), values(shapes[1], second)
    if pick(0, 1):
        zeros = [values([], first), values(pick([], [4]) if kind == "MatMul" else [], second)]
        return kind + "Integer", [a, b, *zeros], settings, 1
    form = pick([], [4])
    inputs = [a, scales([]), values([], first), b, scales(form), numpy.zeros(form, second)]
    inputs += [scales([]) * 20, values([], first)]
    bias = [values(4, numpy.int32)] if kind == "Conv" else []
    return "QLinear" + kind, inputs + bias, settings, 1


@case
def reduction():
    name = "Reduce" + pick("L1", "L2", "LogSumExp", "Prod", "SumSquare")
    axes = perhaps(numpy.array(pick([0], [-1], [0, 2])))
    return name, [values(sizes(3)), axes], {"keepdims": pick(0, 1)}, 1


@case
def others():
    x, whole = values(sizes(4)), values(sizes(2), pick(numpy.int8, numpy.int16, numpy.int64))
    half, channels = x.astype(numpy.float16), [values(x.shape[1]) for _ in range(2)]
    turns = {"exclusive": pick(0, 1), "reverse": pick(0, 1)}
    return pick(
        ("Tile", [whole, numpy.array(sizes(2, 0, 3))], {}, 1),
        ("Trilu", [x, numpy.array(sizes(1, -5, 5)[0])], {"upper": pick(0, 1)}, 1),
        ("CumSum", [x, numpy.array(pick(-1, 0, 2))], turns, 1),
        ("Mod", [whole, whole[:1] | 1], {"fmod": pick(0, 1)}, 1),
        ("InstanceNormalization", [x, *channels], {}, 1),
        ("DynamicQuantizeLinear", [x + pick(-9, 0, 9)], {}, 3),
        (pick("LogSoftmax", "Hardmax", "ArgMin"), [x], {"axis": pick(-1, 0, 2)}, 1),
        (pick("Add", "Mul", "LessOrEqual"), [half, half[:1]], {}, 1),
        (pick("Mish", "Gelu", "Round", "HardSwish", "Sign"), [x * 3], {}, 1),
        ("NonZero", [x > 0], {}, 1),
    )


def model_of(name, inputs, settings, output_count):
    helper = onnx.helper
    names = ["" if value is None else f"x{index}" for index, value in enumerate(inputs)]
    feeds = {name: numpy.asarray(value) for name, value in zip(names, inputs) if name}
    outputs = [f"y{index}" for index in range(output_count)]
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    node = helper.make_node(name, names, outputs, **settings)
    graph = helper.make_graph(
        [node], name, declared, map(helper.make_empty_tensor_value_info, outputs)
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    return model.SerializeToString(), feeds


def main(pleach, trials=100):
    with tempfile.TemporaryDirectory() as scratch:
        folders = []
        for trial in range(int(trials)):
            for make in CASES:
                call = make()
                folders.append(pathlib.Path(scratch, f"{trial} {call[0]}"))
                reference.write_folder(folders[-1], *model_of(*call))
        return 0 if reference.passes(pleach, folders) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
