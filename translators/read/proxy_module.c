#include "translators/read/proxy_module.h"

#include <errno.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <voms/voms_apic.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/units.h"

/* libvomsapi leaks a few bytes in each verification, which is no news to the leak checker. */
#ifdef CEBATCH_SANITIZE
#include <sanitizer/lsan_interface.h>
#define WATCH_LEAKS(is_on) ((is_on) ? __lsan_enable() : __lsan_disable())
#else
#define WATCH_LEAKS(is_on) ((void)0)
#endif

enum { PROXY_MAX_BYTES = 1024 * 1024, NAME_MAX_BYTES = 1024 };

struct proxy {
	X509 *leaf;
	STACK_OF(X509) * chain; /* the leaf first */
	const char *cert_dir;
	const char *voms_dir;
};

/* A proxy's key has no pass phrase, and nobody is there to type one. */
static int refuse_pass_phrase(char *buffer, int size, int is_writing,
    void *context) // NOLINT(readability-non-const-parameter)
{
	(void)buffer;
	(void)size;
	(void)is_writing;
	(void)context;
	return -1;
}

/* Certificates are public: only the key shows that they are the submitter's. */
static bool has_own_key(const char *pem, X509 *leaf)
{
	BIO *input = BIO_new_mem_buf(pem, -1);
	EVP_PKEY *key = PEM_read_bio_PrivateKey(input, NULL, refuse_pass_phrase, NULL);
	bool matches = key && X509_check_private_key(leaf, key) == 1;
	EVP_PKEY_free(key);
	BIO_free(input);
	return matches;
}

static STACK_OF(X509) * read_chain(const char *pem)
{
	STACK_OF(X509) *chain = sk_X509_new_null();
	BIO *input = BIO_new_mem_buf(pem, -1);
	for (X509 *next; (next = PEM_read_bio_X509(input, NULL, refuse_pass_phrase, NULL));)
		sk_X509_push(chain, next);
	BIO_free(input);
	return chain;
}

static const char *name_text(struct arena *a, const X509_NAME *name)
{
	char text[NAME_MAX_BYTES] = "";
	X509_NAME_oneline(name, text, sizeof text);
	return arena_strdup(a, text);
}

/* Before RFC 3820 only the name marked a proxy. */
static bool is_proxy(struct arena *a, X509 *certificate)
{
	const char *subject = name_text(a, X509_get_subject_name(certificate));
	const char *issuer = name_text(a, X509_get_issuer_name(certificate));
	return (X509_get_extension_flags(certificate) & EXFLAG_PROXY) ||
	    string_equals(subject, arena_printf(a, "%s/CN=proxy", issuer)) ||
	    string_equals(subject, arena_printf(a, "%s/CN=limited proxy", issuer));
}

/* The person is whoever signed the first proxy. */
static void read_names_and_times(
    struct arena *a, const struct proxy *proxy, struct identity *identity)
{
	identity->expires_epoch_s = INT64_MAX;
	for (int i = 0; i < sk_X509_num(proxy->chain); i++) {
		X509 *certificate = sk_X509_value(proxy->chain, i);
		struct tm end = { 0 };
		ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end);
		identity->expires_epoch_s = smaller_of(identity->expires_epoch_s, timegm(&end));
		if (!is_proxy(a, certificate)) {
			identity->subject = name_text(a, X509_get_subject_name(certificate));
			return;
		}
		identity->subject = name_text(a, X509_get_issuer_name(certificate));
	}
}

/* A CA need not publish a revocation list. One that is there must be valid and current. */
static int excuse_absent_list(int is_valid, X509_STORE_CTX *context)
{
	return is_valid || X509_STORE_CTX_get_error(context) == X509_V_ERR_UNABLE_TO_GET_CRL;
}

/*
 * NULL if a trusted CA stands behind the chain; else why not. A trusted chain is cut down to the
 * certificates that were verified, since anyone can paste another person's into the file.
 */
static const char *distrust_chain(struct proxy *proxy)
{
	X509_STORE *store = X509_STORE_new();
	X509_STORE_CTX *context = X509_STORE_CTX_new();
	STACK_OF(X509) *verified = NULL;
	const char *problem = "the trusted certificates cannot be loaded";
	if (store && context && X509_STORE_load_path(store, proxy->cert_dir) &&
	    X509_STORE_CTX_init(context, store, proxy->leaf, proxy->chain)) {
		X509_STORE_CTX_set_flags(context,
		    X509_V_FLAG_ALLOW_PROXY_CERTS | X509_V_FLAG_CRL_CHECK |
		        X509_V_FLAG_CRL_CHECK_ALL);
		X509_STORE_CTX_set_verify_cb(context, excuse_absent_list);
		if (X509_verify_cert(context) == 1)
			verified = X509_STORE_CTX_get1_chain(context);
		problem = X509_verify_cert_error_string(X509_STORE_CTX_get_error(context));
	}
	X509_STORE_CTX_free(context);
	X509_STORE_free(store);
	if (!verified)
		return problem;
	sk_X509_pop_free(proxy->chain, X509_free);
	proxy->chain = verified;
	return NULL;
}

static void copy_attributes(
    struct arena *a, const struct voms *attributes, struct identity *identity)
{
	identity->vo = arena_strdup(a, attributes->voname);
	for (char **fqan = attributes->fqan; fqan && *fqan; fqan++)
		strings_add(a, &identity->fqans, arena_strdup(a, *fqan));

	struct tm end = { 0 };
	if (attributes->date2 && strptime(attributes->date2, "%Y%m%d%H%M%SZ", &end))
		identity->expires_epoch_s = smaller_of(identity->expires_epoch_s, timegm(&end));
}

/* Returns NULL, or why the attributes were not accepted at this level of checking. */
static const char *read_attributes(
    struct arena *a, const struct proxy *proxy, int checks, struct identity *identity)
{
	struct vomsdata *data = VOMS_Init((char *)proxy->voms_dir, (char *)proxy->cert_dir);
	if (!data)
		return "libvomsapi cannot start";
	int error = 0;
	const char *problem = NULL;
	VOMS_SetVerificationType(checks, data, &error);
	WATCH_LEAKS(false);
	bool is_retrieved = VOMS_Retrieve(proxy->leaf, proxy->chain, RECURSE_CHAIN, data, &error);
	WATCH_LEAKS(true);
	if (is_retrieved) {
		if (data->data && data->data[0])
			copy_attributes(a, data->data[0], identity);
	} else if (error != VERR_NOEXT) {
		char *message = VOMS_ErrorMessage(data, error, NULL, 0);
		problem = string_one_line(a, message ? message : "libvomsapi gives no reason");
		free(message);
	}
	VOMS_Destroy(data);
	return problem;
}

static void verify(struct arena *a, struct proxy *proxy, struct identity *identity, struct diags *d)
{
	const char *chain_problem = distrust_chain(proxy);
	read_names_and_times(a, proxy, identity);
	const char *problem = read_attributes(a, proxy, (int)VERIFY_FULL, identity);
	if (problem)
		read_attributes(a, proxy, VERIFY_NONE, identity);
	problem = chain_problem ? chain_problem : problem;
	identity->is_verified = !problem;
	if (problem && identity->expires_epoch_s > time(NULL)) {
		diag_warning(d, NOWHERE, "proxy-unverified", "the proxy %s cannot be verified: %s",
		    identity->proxy_path, problem);
		diag_hint(d, "its subject and VO count as claims; trust comes from %s and %s",
		    proxy->cert_dir, proxy->voms_dir);
	}
}

static const struct identity *read_proxy(
    struct arena *a, const char *path, const char *cert_dir, const char *voms_dir, struct diags *d)
{
	size_t length;
	char *pem = file_read(a, path, PROXY_MAX_BYTES, &length);
	if (!pem) {
		diag_error(d, NOWHERE, "unreadable", "cannot read the proxy %s: %s", path,
		    strerror(errno));
		return NULL;
	}
	struct proxy proxy = {
		.chain = read_chain(pem),
		.cert_dir = cert_dir,
		.voms_dir = voms_dir,
	};
	proxy.leaf = sk_X509_value(proxy.chain, 0);

	struct identity *identity = NULL;
	if (proxy.leaf && has_own_key(pem, proxy.leaf)) {
		identity = ARENA_NEW(a, struct identity);
		identity->proxy_path = path;
		verify(a, &proxy, identity, d);
	} else {
		diag_error(d, NOWHERE, "bad-proxy",
		    "%s is not a proxy: it lacks a certificate or that certificate's key", path);
	}
	compat_wipe(pem, length);
	sk_X509_pop_free(proxy.chain, X509_free);
	return identity;
}

const struct proxy_module proxy_module = { .version = CEBATCH_VERSION, .read = read_proxy };
