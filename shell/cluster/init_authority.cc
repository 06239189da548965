#include "shell/cluster/init_authority.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include "common/files.h"
#include "common/random.h"
#include "common/tls.h"

namespace skep {
namespace {

using Certificate = std::shared_ptr<X509>;
using PrivateKey = std::shared_ptr<EVP_PKEY>;
using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

constexpr int kAuthorityDays = 20 * 365;
constexpr int kHostDays = 5 * 365;
constexpr size_t kMaxCommonNameBytes = 64;

struct Subject {
  std::string name;
  int days = 0;
  std::vector<std::pair<int, std::string>> extensions;
};

PrivateKey NewKey() { return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free}; }

// Without an `issuer`, the certificate is its own.
Result<Certificate> SignCertificate(const Subject& subject, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key) {
  Certificate certificate(X509_new(), X509_free);
  X509* const made = certificate.get();
  if (issuer == nullptr) issuer = made;
  const std::string name = subject.name.substr(0, kMaxCommonNameBytes);
  // It starts a day ago, for hosts whose clocks are behind.
  bool done = X509_set_version(made, X509_VERSION_3) == 1 && X509_set_pubkey(made, key) == 1 &&
              ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), RandomUint64() | 1) == 1 &&
              X509_time_adj_ex(X509_getm_notBefore(made), -1, 0, nullptr) != nullptr &&
              X509_time_adj_ex(X509_getm_notAfter(made), subject.days, 0, nullptr) != nullptr &&
              X509_NAME_add_entry_by_NID(X509_get_subject_name(made), NID_commonName, MBSTRING_ASC,
                                         reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1 &&
              X509_set_issuer_name(made, X509_get_subject_name(issuer)) == 1;
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, value] : subject.extensions) {
    X509_EXTENSION* const extension = X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
    done = done && extension != nullptr && X509_add_ext(made, extension, -1) == 1;
    X509_EXTENSION_free(extension);
  }
  if (done && X509_sign(made, issuer_key, EVP_sha256()) > 0) return certificate;
  return OpenSslError(Code::kInternal, "make the certificate of " + subject.name);
}

template <typename Write>
std::string Captured(Write write) {
  const Bio memory(BIO_new(BIO_s_mem()), BIO_free);
  CHECK(write(memory.get()) == 1);
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<size_t>(size)};
}

std::string Pem(const Certificate& certificate) {
  return Captured([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); });
}

std::string Pem(const PrivateKey& key) {
  return Captured(
      [&](BIO* out) { return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

template <typename Item>
Result<std::shared_ptr<Item>> ReadPem(const std::filesystem::path& file,
                                      Item* (*read)(BIO*, Item**, pem_password_cb*, void*), void (*release)(Item*)) {
  const Bio in(BIO_new_file(file.c_str(), "r"), BIO_free);
  Item* const item = in ? read(in.get(), nullptr, nullptr, nullptr) : nullptr;
  if (item == nullptr) return OpenSslError(Code::kCorrupt, file.native());
  return std::shared_ptr<Item>(item, release);
}

Result<void> FoundAuthority(const std::filesystem::path& certificate_file, const std::filesystem::path& key_file,
                            const std::string& cluster_id) {
  const Subject subject{"Skep cluster " + cluster_id,
                        kAuthorityDays,
                        {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                         {NID_key_usage, "critical,keyCertSign"},
                         {NID_subject_key_identifier, "hash"}}};
  const PrivateKey key = NewKey();
  TRY_ASSIGN(const Certificate certificate, SignCertificate(subject, key.get(), nullptr, key.get()));
  TRY(ReplaceFile(key_file, Pem(key)));
  return ReplaceFile(certificate_file, Pem(certificate), 0644);
}

}  // namespace

Result<Authority> Authority::Open(const std::filesystem::path& folder, const std::string& cluster_id) {
  const std::filesystem::path certificate_file = folder / kAuthorityFile;
  const std::filesystem::path key_file = folder / "ca.key";
  if (::access(certificate_file.c_str(), F_OK) != 0 && ::access(key_file.c_str(), F_OK) != 0) {
    TRY(FoundAuthority(certificate_file, key_file, cluster_id));
  }
  TRY(CheckPrivate(key_file));
  Authority authority;
  TRY_ASSIGN(authority.certificate_, ReadPem(certificate_file, PEM_read_bio_X509, X509_free));
  TRY_ASSIGN(authority.key_, ReadPem(key_file, PEM_read_bio_PrivateKey, EVP_PKEY_free));
  if (X509_check_private_key(authority.certificate_.get(), authority.key_.get()) != 1) {
    return OpenSslError(Code::kCorrupt, key_file.native());
  }
  return authority;
}

Result<HostCredentials> Authority::Certify(const std::string& host) const {
  in_addr address{};
  const bool is_address = ::inet_pton(AF_INET, host.c_str(), &address) == 1;
  const Subject subject{host,
                        kHostDays,
                        {{NID_basic_constraints, "critical,CA:FALSE"},
                         {NID_key_usage, "critical,digitalSignature"},
                         {NID_ext_key_usage, "serverAuth,clientAuth"},
                         {NID_authority_key_identifier, "keyid"},
                         {NID_subject_alt_name, (is_address ? "IP:" : "DNS:") + host}}};
  const PrivateKey key = NewKey();
  TRY_ASSIGN(const Certificate certificate, SignCertificate(subject, key.get(), certificate_.get(), key_.get()));
  return HostCredentials{Pem(certificate), Pem(key)};
}

}  // namespace skep
