package io.keelmq.e2e;

import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Issues TLS certificates from a throwaway certificate authority. */
final class TestCertificateAuthority {
    record Issued(Path certificate, Path key, KeyPair keys) {}

    private final Path folder;
    private final X500Name name;
    private final KeyPair keys = keysOf("EC");
    private final X509Certificate own;

    TestCertificateAuthority(Path folder) throws Exception {
        this.folder = Files.createDirectories(folder);
        name = new X500Name("CN=" + folder.getFileName());
        own = sign(builder(name, keys, Duration.ofDays(100))
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true)));
        Files.writeString(file(), pem("CERTIFICATE", own.getEncoded()));
    }

    Path file() {
        return folder.resolve("ca.pem");
    }

    Issued issue(String host) throws Exception {
        return issue(host, "EC", Duration.ofDays(90));
    }

    Issued issue(String host, String algorithm, Duration life) throws Exception {
        KeyPair issued = keysOf(algorithm);
        GeneralNames names = new GeneralNames(
                new GeneralName(host.matches("[0-9.]+") ? GeneralName.iPAddress : GeneralName.dNSName, host));
        X509Certificate certificate = sign(builder(new X500Name("CN=test"), issued, life)
                .addExtension(Extension.subjectAlternativeName, false, names));
        return new Issued(
                Files.writeString(
                        Files.createTempFile(folder, "certificate", ".pem"),
                        pem("CERTIFICATE", certificate.getEncoded())),
                Files.writeString(
                        Files.createTempFile(folder, "key", ".pem"),
                        pem("PRIVATE KEY", issued.getPrivate().getEncoded())),
                issued);
    }

    /** For the JDK's own sockets. */
    SSLContext trusted() throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", own);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    static String pem(String kind, byte[] der) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(kind, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), kind);
    }

    private static KeyPair keysOf(String algorithm) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(algorithm.equals("RSA") ? 2048 : 256);
        return generator.generateKeyPair();
    }

    @SuppressWarnings("JavaUtilDate") // the builder takes nothing else
    private org.bouncycastle.cert.X509v3CertificateBuilder builder(
            X500Name subject, KeyPair subjectKeys, Duration life) {
        Instant now = Instant.now();
        return new JcaX509v3CertificateBuilder(
                name,
                BigInteger.valueOf(System.nanoTime()).abs(),
                Date.from(now.minus(Duration.ofDays(2))),
                Date.from(now.plus(life)),
                subject,
                subjectKeys.getPublic());
    }

    private X509Certificate sign(org.bouncycastle.cert.X509v3CertificateBuilder builder) throws Exception {
        return new JcaX509CertificateConverter()
                .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    }
}
