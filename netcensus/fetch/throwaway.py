"""Throwaway certificates, for the generated web's HTTPS sites and for the browser's proxy."""

import ssl
import tempfile
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509 import NameOID


class Authority:
    """Its key is never written down, and only a command that is given `pem` trusts it."""

    def __init__(self) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name([x509.NameAttribute(NameOID.ORGANIZATION_NAME, "Certificados Exemplo")])
        own = _draft(self._name, self._name, self._key).add_extension(x509.BasicConstraints(True, 0), critical=True)
        self.pem = own.sign(self._key, hashes.SHA256()).public_bytes(Encoding.PEM).decode()

    def context(self, hosts: Collection[str]) -> ssl.SSLContext:
        """These hosts get a certificate of this authority, and all others a self-signed one."""
        context = self_signed_context()
        if hosts:
            issued = _context(list(hosts), (self._name, self._key))

            def choose(connection: ssl.SSLSocket | ssl.SSLObject, host: str | None, _: object) -> None:
                if host in hosts:
                    connection.context = issued

            context.sni_callback = choose
        return context


def self_signed_context() -> ssl.SSLContext:
    return _context(["netcensus-demo.example"])


def _context(hosts: list[str], issuer: tuple[x509.Name, ec.EllipticCurvePrivateKey] | None = None) -> ssl.SSLContext:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, hosts[0])])
    issuer_name, issuer_key = issuer or (name, key)
    certificate = (
        _draft(name, issuer_name, key)
        .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
        .sign(issuer_key, hashes.SHA256())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile() as file:  # The ssl module reads keys only from files.
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
        file.flush()
        context.load_cert_chain(file.name)
    return context


def _draft(subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=30))
    )
