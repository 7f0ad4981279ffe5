"""Tokens and a redirector for the tests of storage.

tokens.py trust ISSUER KEY          puts KEY.pub into libscitokens' cache, so that no issuer need run
tokens.py sign ISSUER KEY SECONDS [SUBJECT [CLAIM=A,B]...]   prints a token that may read and create files
tokens.py redirect PORT CERT KEY LOG   /PORT/PATH leads to that port of localhost, and /PATH is 403.
                                       /leak/PORT/PATH also puts the token into the new URL
"""
import ctypes
import http.server
import pathlib
import ssl
import sys

WLCG_PROFILE = 3


def call(function, *arguments):
    """Each function of the library takes a place for its error last."""
    error = ctypes.c_char_p()
    result = function(*(a.encode() if isinstance(a, str) else a for a in arguments), ctypes.byref(error))
    if error.value:
        sys.exit(error.value.decode())
    return result


def trust(issuer, key):
    library = ctypes.CDLL("libSciTokens.so.0")
    call(library.scitoken_store_public_ec_key, issuer, "test", pathlib.Path(key + ".pub").read_text())


def sign(issuer, key, seconds, subject="alice", *lists):
    library = ctypes.CDLL("libSciTokens.so.0")
    library.scitoken_key_create.restype = library.scitoken_create.restype = ctypes.c_void_p
    pair = call(library.scitoken_key_create, "test", "ES256", pathlib.Path(key + ".pub").read_text(),
                pathlib.Path(key).read_text())
    token = ctypes.c_void_p(library.scitoken_create(ctypes.c_void_p(pair)))
    for name, value in ("iss", issuer), ("sub", subject), ("scope", "storage.read:/ storage.create:/"):
        call(library.scitoken_set_claim_string, token, name, value)
    for name, _, values in (claim.partition("=") for claim in lists):
        items = [*values.encode().split(b","), None]
        call(library.scitoken_set_claim_string_list, token, name, (ctypes.c_char_p * len(items))(*items))
    library.scitoken_set_lifetime(token, int(seconds))
    library.scitoken_set_serialize_profile(token, WLCG_PROFILE)
    text = ctypes.c_char_p()
    call(library.scitoken_serialize, token, ctypes.byref(text))
    print(text.value.decode())


def redirect(port, certificate, key, log):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            header = self.headers.get("Authorization", "")
            with open(log, "a") as out:
                print(self.path, "with" if header else "without", file=out)
            target, _, path = self.path.removeprefix("/leak")[1:].partition("/")
            query = "?authz=" + header.replace(" ", "%20") if self.path.startswith("/leak") else ""
            self.send_response(307 if target.isdigit() else 403)
            self.send_header("Location", f"https://localhost:{target}/{path}{query}")
            self.send_header("Content-Length", "0")
            self.end_headers()

    server = http.server.HTTPServer(("127.0.0.1", int(port)), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


{"trust": trust, "sign": sign, "redirect": redirect}[sys.argv[1]](*sys.argv[2:])
