#!/usr/bin/env bash
# usage: check.sh EXAMPLE
#
# Runs the example on a linear layer from ONNX's conformance cases, whose Transpose it must fold.
set -euo pipefail

case=/usr/share/libonnx-testdata/data/pytorch-converted/test_Linear_no_bias
[[ -d $case ]] || exit 77
output=$("$1" "$case/model.onnx" "$case/test_data_set_0/input_0.pb")
echo "$output"
[[ $output == *'operator removed'*': Transpose'* && $output == *'the models agree'* ]]
