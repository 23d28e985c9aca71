ridgebench_library(analysis
  SOURCES above_peak.cpp datasheet.cpp diagnosis.cpp report.cpp roofline.cpp roofs.cpp
          curve_findings.cpp method_differences.cpp side_by_side.cpp sweeps.cpp
  LINKS ridgebench_formats)
