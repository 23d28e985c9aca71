ridgebench_library(analysis
  SOURCES above_peak.cpp bus_curves.cpp curve_findings.cpp datasheet.cpp diagnosis.cpp
          method_differences.cpp recoverable.cpp report.cpp roofline.cpp roofs.cpp shares.cpp
          side_by_side.cpp speedups.cpp sweeps.cpp
  LINKS ridgebench_formats)
