#!/bin/sh
echo "Hello, $1: this job has $CEBATCH_CORES cores."
