#include "persist/cache/redis_tls.hpp"

#include <pleach/reflect/error.hpp>

#ifdef PLEACH_HAS_REDIS_TLS

#include <hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>

#include <memory>

namespace pleach::detail::redis {
namespace {

using Session = std::unique_ptr<SSL, void (*)(SSL*)>;

void check(bool has_worked) {
  if (!has_worked) throw Error{tls_reason("cannot set up TLS")};
}

// The contexts that hiredis makes check who signed a certificate, but not whom it is for.
Session session_for(const std::string& host) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> settings{SSL_CTX_new(TLS_client_method()),
                                                              SSL_CTX_free};
  check(settings && SSL_CTX_set_min_proto_version(settings.get(), TLS1_2_VERSION) == 1 &&
        SSL_CTX_set_default_verify_paths(settings.get()) == 1);
  SSL_CTX_set_verify(settings.get(), SSL_VERIFY_PEER, nullptr);
  Session session{SSL_new(settings.get()), SSL_free};
  check(session != nullptr);
  const bool is_address =
      X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), host.c_str()) == 1;
  check(is_address || (SSL_set1_host(session.get(), host.c_str()) == 1 &&
                       SSL_set_tlsext_host_name(session.get(), host.c_str()) == 1));
  return session;
}

[[noreturn]] void fail(const SSL& session, const char* otherwise) {
  const std::string reason = tls_reason(otherwise);
  const long verdict = SSL_get_verify_result(&session);
  if (verdict == X509_V_OK) throw Error{reason};
  throw Error{std::string{"the server's certificate is refused: "} +
              X509_verify_cert_error_string(verdict) +
              "; it must name the URL's host, and be signed by an authority of this system or in "
              "SSL_CERT_FILE"};
}

}  // namespace

void require_tls() {}

void secure(redisContext& context, const std::string& host,
            const std::function<void(short)>& wait) {
  Session owner = session_for(host);
  if (redisInitiateSSL(&context, owner.get()) != REDIS_OK) fail(*owner, context.errstr);
  SSL* const session = owner.release();  // It is now the context's.
  for (int status = 0; (status = SSL_do_handshake(session)) != 1;) {
    const int need = SSL_get_error(session, status);
    if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE) {
      fail(*session, "the server hung up during the TLS handshake");
    }
    wait(need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT);
  }
}

std::string tls_reason(const char* otherwise) {
  const char* const reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? otherwise : std::string{"TLS failed: "} + reason;
}

}  // namespace pleach::detail::redis

#else

namespace pleach::detail::redis {

void require_tls() {
  throw Error{
      "the Redis URL asks for TLS, and this build of Pleach has none because its hiredis has none; "
      "build it with hiredis 1.0 or later and hiredis_ssl, or connect through a TLS tunnel"};
}

void secure(redisContext&, const std::string&, const std::function<void(short)>&) { require_tls(); }

std::string tls_reason(const char* otherwise) { return otherwise; }

}  // namespace pleach::detail::redis

#endif
