# The HTML report's plotting library: Observable Plot with D3, as PyPI's pyobsplot bundles them.

find_file(RIDGEBENCH_PLOT_SCRIPT pyobsplot/static/static-widget.js
          HINTS ${PYOBSPLOT_ROOT} $ENV{PYOBSPLOT_ROOT} NO_DEFAULT_PATH
          DOC "A script that defines Observable Plot as window.Plot")
if(NOT RIDGEBENCH_PLOT_SCRIPT)
  message(WARNING "Building without the HTML report, whose plotting library was not found. Run "
                  "`pip install --no-deps --target DIR pyobsplot`, and add -DPYOBSPLOT_ROOT=DIR.")
endif()

# Generates a source file that defines what tools/render/html/embedded.hpp declares.
function(embed_page source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "STYLES;SCRIPTS")
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FOLDER})
  set(inputs page.html NOTICE ${arg_STYLES} ${arg_SCRIPTS})
  list(TRANSFORM inputs PREPEND ${folder}/)
  if(RIDGEBENCH_PLOT_SCRIPT)
    list(APPEND inputs ${RIDGEBENCH_PLOT_SCRIPT})
  endif()
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedPage.cmake)
  add_custom_command(OUTPUT ${source} DEPENDS ${inputs} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dsource=${source} -Dfolder=${folder} "-Dstyles=${arg_STYLES}"
            "-Dscripts=${arg_SCRIPTS}" -Dlibrary=${RIDGEBENCH_PLOT_SCRIPT} -P ${script})
endfunction()
