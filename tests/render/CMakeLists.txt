ridgebench_test(render SOURCES render_test.cpp takeaways_test.cpp LINKS ridgebench_render)
add_subdirectory(html)
