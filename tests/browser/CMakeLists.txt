add_suite(browser *.cpp)
set_tests_properties(browser PROPERTIES ENVIRONMENT GTEST_FILTER=-Guarded*)

add_test(NAME browser-kafka COMMAND browser_tests --gtest_brief=1 --gtest_filter=Guarded*)
set_tests_properties(browser-kafka PROPERTIES TIMEOUT 300 LABELS kafka)
