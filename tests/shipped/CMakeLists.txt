# What users install. `./dev test --shipped` makes the packages first, and runs the second suite as root.
add_suite(dist dist_*.cpp)
set_tests_properties(dist PROPERTIES LABELS shipped)

add_suite(systemd systemd_*.cpp)
set_tests_properties(systemd PROPERTIES LABELS root)

# The bundled OpenSSL and Cyrus SASL, and the system's Kerberos beside them.
repeat_suite(secured dist Demanding.*:Kerberos.AKeytab*:Kerberos.ATicketCache* "TOPICCONF_BIN=${PROJECT_SOURCE_DIR}/build/portable/build/bin")
set_tests_properties(secured-dist PROPERTIES LABELS shipped)
