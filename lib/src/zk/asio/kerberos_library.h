// The system's MIT Kerberos. It is loaded at the first login that asks for it, so no other host needs it.
#pragma once

#include <gssapi/gssapi_krb5.h>
#include <krb5.h>
#include <profile.h>

#include <topicconf/result.h>

namespace topicconf::zk {

/// Each public member points to the library's function or constant of that name.
class KerberosLibrary {
 public:
  /// The result lives for good. After a failure, the next call tries again.
  static Result<const KerberosLibrary*> load();

 private:
  explicit KerberosLibrary(void* handle) : handle_(handle) {}
  void* find(const char* name);

  void* handle_;
  const char* missing_ = nullptr;

 public:
  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): it declares members with MIT's
  // names
#define TOPICCONF_FROM_MIT(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))
  TOPICCONF_FROM_MIT(GSS_C_NT_HOSTBASED_SERVICE);
  TOPICCONF_FROM_MIT(gss_delete_sec_context);
  TOPICCONF_FROM_MIT(gss_display_status);
  TOPICCONF_FROM_MIT(gss_import_name);
  TOPICCONF_FROM_MIT(gss_init_sec_context);
  TOPICCONF_FROM_MIT(gss_krb5_import_cred);
  TOPICCONF_FROM_MIT(gss_mech_krb5);
  TOPICCONF_FROM_MIT(gss_release_buffer);
  TOPICCONF_FROM_MIT(gss_release_cred);
  TOPICCONF_FROM_MIT(gss_release_name);
  TOPICCONF_FROM_MIT(gss_unwrap);
  TOPICCONF_FROM_MIT(gss_wrap);
  TOPICCONF_FROM_MIT(krb5_build_principal);
  TOPICCONF_FROM_MIT(krb5_cc_close);
  TOPICCONF_FROM_MIT(krb5_cc_default);
  TOPICCONF_FROM_MIT(krb5_cc_destroy);
  TOPICCONF_FROM_MIT(krb5_cc_get_name);
  TOPICCONF_FROM_MIT(krb5_cc_get_principal);
  TOPICCONF_FROM_MIT(krb5_cc_initialize);
  TOPICCONF_FROM_MIT(krb5_cc_move);
  TOPICCONF_FROM_MIT(krb5_cc_new_unique);
  TOPICCONF_FROM_MIT(krb5_cc_resolve);
  TOPICCONF_FROM_MIT(krb5_cc_retrieve_cred);
  TOPICCONF_FROM_MIT(krb5_cc_store_cred);
  TOPICCONF_FROM_MIT(krb5_free_context);
  TOPICCONF_FROM_MIT(krb5_free_cred_contents);
  TOPICCONF_FROM_MIT(krb5_free_creds);
  TOPICCONF_FROM_MIT(krb5_free_error_message);
  TOPICCONF_FROM_MIT(krb5_free_principal);
  TOPICCONF_FROM_MIT(krb5_get_credentials);
  TOPICCONF_FROM_MIT(krb5_get_error_message);
  TOPICCONF_FROM_MIT(krb5_get_init_creds_keytab);
  TOPICCONF_FROM_MIT(krb5_get_renewed_creds);
  TOPICCONF_FROM_MIT(krb5_init_context_profile);
  TOPICCONF_FROM_MIT(krb5_kt_close);
  TOPICCONF_FROM_MIT(krb5_kt_default);
  TOPICCONF_FROM_MIT(krb5_kt_resolve);
  TOPICCONF_FROM_MIT(krb5_parse_name);
  TOPICCONF_FROM_MIT(krb5_sname_to_principal);
  TOPICCONF_FROM_MIT(profile_init_path);
  TOPICCONF_FROM_MIT(profile_release);
#undef TOPICCONF_FROM_MIT
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
};

}  // namespace topicconf::zk
