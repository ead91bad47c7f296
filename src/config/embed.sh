#!/bin/sh
# Prints the C definition of shipped_gpus (see shipped.h) for the JSON files given.
set -eu

echo '#include "config/shipped.h"'
echo 'const ShippedGpu shipped_gpus[] = {'
for file; do
    echo "{\"$(basename "$file" .json)\","
    od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
    echo '""},'
done
echo '{0}};'
