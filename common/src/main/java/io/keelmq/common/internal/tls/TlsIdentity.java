package io.keelmq.common.internal.tls;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Holds a private key for TLS, with its certificate followed by those of its issuers. */
public record TlsIdentity(PrivateKey key, List<X509Certificate> chain) {
    /** Both may be in one file. */
    public static TlsIdentity read(Path certificateFile, Path keyFile) throws IOException {
        List<X509Certificate> chain = new PemFile(certificateFile).certificates();
        PublicKey partner = chain.get(0).getPublicKey();
        PrivateKey key = new PemFile(keyFile).privateKey(partner);
        if (!belongTogether(key, partner)) {
            throw new IOException(
                    "the key in " + keyFile + " does not belong to the first certificate in " + certificateFile);
        }
        return new TlsIdentity(key, chain);
    }

    private static boolean belongTogether(PrivateKey key, PublicKey partner) {
        try {
            Signature signature = Signature.getInstance(
                    switch (key.getAlgorithm()) {
                        case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> key.getAlgorithm();
                    });
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(partner);
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    public X509Certificate certificate() {
        return chain.get(0);
    }

    /** Whether a client that connects to this name or address would accept the certificate. */
    public boolean isFor(String host) {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
        try {
            Collection<List<?>> names = certificate().getSubjectAlternativeNames();
            if (names == null) {
                return address == null && (toString() + ",").contains("CN=" + host + ",");
            }
            return names.stream()
                    .map(name -> String.valueOf(name.get(1)))
                    .anyMatch(name -> address != null
                            ? Arrays.equals(address, NetUtil.createByteArrayFromIpAddressString(name))
                            : name.equalsIgnoreCase(name.startsWith("*.") ? host.replaceFirst("^[^.]+", "*") : host));
        } catch (CertificateException e) {
            return false;
        }
    }

    /** Leaves out the key. */
    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }
}
