# Installed as $(pkgdatadir)/examples/NAME/.
example_files = \
	examples/bank-conflicts/bank-conflicts.json examples/bank-conflicts/bank-conflicts.ptx \
	examples/histogram/histogram.json examples/histogram/histogram.ptx \
	examples/reduce/reduce.json examples/reduce/reduce.ptx \
	examples/saxpy/saxpy.json examples/saxpy/saxpy.ptx
nobase_pkgdata_DATA = $(example_files)
EXTRA_DIST += $(example_files)
