ridgebench_test(render SOURCES render_test.cpp LINKS ridgebench_render)
