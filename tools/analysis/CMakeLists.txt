ridgebench_library(analysis
  SOURCES above_peak.cpp datasheet.cpp diagnosis.cpp report.cpp roofline.cpp roofs.cpp
  LINKS ridgebench_formats)
