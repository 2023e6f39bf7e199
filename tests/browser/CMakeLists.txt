add_suite(browser *.cpp)
