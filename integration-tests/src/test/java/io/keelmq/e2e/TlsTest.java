package io.keelmq.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.PushConsumer;
import io.keelmq.client.Tls;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.net.Address;
import io.keelmq.common.internal.tls.TlsIdentity;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests TLS between the SDK and an embedded broker: modes, verification, client certificates and renewal. */
class TlsTest {
    private static final String HOST = "127.0.0.1";

    @TempDir
    Path folder;

    private TestCertificateAuthority authority;
    private TestCertificateAuthority.Issued served;
    private EmbeddedBroker broker;

    @BeforeEach
    void makeCertificates() throws Exception {
        authority = new TestCertificateAuthority(folder.resolve("ours"));
        served = authority.issue(HOST);
    }

    @AfterEach
    void stop() {
        if (broker != null) {
            broker.close();
        }
    }

    private void start(String... pairs) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "tls.server.certPath",
                served.certificate().toString(),
                "tls.server.keyPath",
                served.key().toString()));
        for (int i = 0; i < pairs.length; i += 2) {
            settings.put(pairs[i], pairs[i + 1]);
        }
        broker = EmbeddedBroker.start(settings);
    }

    private Tls trusting() {
        return Tls.trusting(authority.file());
    }

    /** Makes a request through the name service to the broker. Returns the error message, or "fine". */
    private String tryWith(Tls tls) {
        Admin.Builder builder = Admin.builder(broker.nameService());
        try (Admin admin = (tls == null ? builder : builder.tls(tls)).build()) {
            admin.groups();
            return "fine";
        } catch (KeelException e) {
            return e.getMessage();
        }
    }

    private HttpResponse<String> get(String scheme, String path) throws Exception {
        URI address = URI.create(scheme + "://" + broker.console().getAuthority() + path);
        return HttpClient.newBuilder()
                .sslContext(authority.trusted())
                .build()
                .send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void aCertificateMakesEveryPortTakeTlsOnly() throws Exception {
        start();
        assertThat(tryWith(trusting())).isEqualTo("fine");
        assertThat(tryWith(null)).contains("TLS connections only");
        assertThat(broker.console()).hasScheme("https");
        assertThat(get("https", "/api/status").statusCode()).isEqualTo(200);
        assertThat(get("http", "/api/status").body()).contains("use https://");
    }

    @Test
    void permissiveTakesBoth() throws Exception {
        start("tls.server.mode", "permissive");
        assertThat(List.of(tryWith(trusting()), tryWith(null))).containsOnly("fine");
        assertThat(List.of(get("https", "/").statusCode(), get("http", "/").statusCode()))
                .containsOnly(200);
    }

    @Test
    void disabledTakesNoTls() {
        start("tls.server.mode", "disabled");
        assertThat(tryWith(null)).isEqualTo("fine");
        assertThat(tryWith(trusting())).contains("does not speak TLS");
    }

    @Test
    void theSdkVerifiesTheAuthorityAndEachHostUnlessToldNotTo() throws Exception {
        start("advertisedAddress", "localhost");
        Tls foreign = Tls.trusting(new TestCertificateAuthority(folder.resolve("foreign")).file());
        assertThat(List.of(tryWith(Tls.verified()), tryWith(foreign)))
                .allMatch(cause -> cause.contains("not from a trusted authority"));
        assertThat(tryWith(Tls.unverified())).isEqualTo("fine");
        try (Admin admin = Admin.builder(broker.nameService().replace("localhost", HOST))
                .tls(trusting())
                .build()) {
            assertThatThrownBy(admin::groups).hasMessageContainingAll("broker-a", "TLS failed", "localhost");
        }
    }

    @ParameterizedTest
    @CsvSource({"require,false", "optional,true"})
    void clientsCertificatesAreChecked(String need, boolean welcomeWithout) throws Exception {
        start(
                "tls.server.need.client.auth",
                need,
                "tls.server.trustCertPath",
                authority.file().toString());
        TestCertificateAuthority.Issued good = authority.issue("client");
        TestCertificateAuthority.Issued forged =
                new TestCertificateAuthority(folder.resolve("forger/ours")).issue("client");

        assertThat(tryWith(trusting().withCertificate(good.certificate(), good.key())))
                .isEqualTo("fine");
        assertThat(tryWith(trusting().withCertificate(forged.certificate(), forged.key())))
                .isNotEqualTo("fine");
        assertThat(tryWith(trusting()).equals("fine")).isEqualTo(welcomeWithout);
    }

    @Test
    void aRenewedCertificateServesNewConnectionsAndOldOnesGoOn() throws Exception {
        served = authority.issue(HOST, "RSA", Duration.ofDays(3));
        start();
        assertThat(get("https", "/api/doctor").body()).contains("certificate-expiring");
        TestCertificateAuthority next = new TestCertificateAuthority(folder.resolve("next"));
        TestCertificateAuthority.Issued renewed = next.issue(HOST);
        try (Producer before =
                Producer.builder(broker.nameService()).tls(trusting()).build()) {
            before.send(Message.of("orders", "before"));

            Files.write(served.certificate(), Files.readAllBytes(renewed.certificate()));
            await().until(() -> get("https", "/api/doctor").body().contains("does not belong")
                    || get("https", "/api/doctor").body().contains("is no EC key"));
            Files.write(served.key(), Files.readAllBytes(renewed.key()));

            await().until(() -> tryWith(Tls.trusting(next.file())).equals("fine"));
            assertThat(tryWith(trusting())).contains("not from a trusted authority");
            before.send(Message.of("orders", "after"));
        }
        authority = next;
        assertThat(get("https", "/api/doctor").body()).doesNotContain("certificate-expiring", "security-file");
    }

    @Test
    void anotherBrokerRegistersOverTlsAndOnlyAsAnAdministrator() throws Exception {
        Path users = folder.resolve("users.conf");
        PrivateFile.replace(users, "[node]\nsecret = hush".getBytes(UTF_8));
        start(
                "aclEnable",
                "true",
                "usersFile",
                users.toString(),
                "tls.server.need.client.auth",
                "require",
                "tls.server.trustCertPath",
                authority.file().toString());
        try (EmbeddedBroker first = broker) {
            start(
                    "brokerName",
                    "broker-b",
                    "namesrvAddr",
                    first.nameService(),
                    "namesrvUser",
                    "node",
                    "usersFile",
                    users.toString(),
                    "tls.enable",
                    "true",
                    "tls.client.trustCertPath",
                    authority.file().toString());
            await().until(() -> get("https", "/api/doctor").body().contains("role admin"));

            PrivateFile.replace(users, "[node]\nsecret = hush\nrole = admin".getBytes(UTF_8));

            await().until(() -> get("https", "/api/cluster").body().contains("broker-a"));
            assertThat(get("https", "/api/doctor").body()).doesNotContain("not-registered");
        }
    }

    @Test
    void aPeerThatOnlyUpdatesItsKeysIsClosed() throws Exception {
        start();
        for (int port : List.of(
                Address.parse(broker.nameService()).port(), broker.console().getPort())) {
            try (SSLSocket socket =
                    (SSLSocket) authority.trusted().getSocketFactory().createSocket(HOST, port)) {
                assertThatThrownBy(() -> {
                            for (int update = 0; update < 50_000; update++) {
                                socket.startHandshake();
                            }
                        })
                        .isInstanceOf(IOException.class);
            }
        }
        assertThat(tryWith(trusting())).isEqualTo("fine");
    }

    @Test
    void messagesOfAnySizeArriveWhole() {
        start();
        Random random = new Random(1);
        List<byte[]> bodies = IntStream.range(0, 101)
                .mapToObj(i -> new byte[i % 100 == 0 ? 4_000_000 : 1 + random.nextInt(40_000)])
                .toList();
        bodies.forEach(random::nextBytes);
        List<byte[]> received = new CopyOnWriteArrayList<>();
        try (Producer producer =
                Producer.builder(broker.nameService()).tls(trusting()).build()) {
            bodies.stream()
                    .map(body -> producer.sendAsync(Message.builder("orders")
                            .body(body)
                            .orderingKey("one")
                            .build()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        try (var unused = PushConsumer.builder(broker.nameService(), "readers")
                .tls(trusting())
                .subscribe("orders")
                .ordered()
                .start(message -> received.add(message.body()))) {
            await().atMost(ChildProcess.TIMEOUT).until(() -> received.size() == bodies.size());
        }
        assertThat(received.stream().map(Arrays::hashCode).toList())
                .isEqualTo(bodies.stream().map(Arrays::hashCode).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void pemFilesAreReadAsToolsAndEditorsLeaveThem(String algorithm) throws Exception {
        TestCertificateAuthority.Issued issued = authority.issue(HOST, algorithm, Duration.ofDays(1));
        byte[] oldForm = PrivateKeyInfo.getInstance(issued.keys().getPrivate().getEncoded())
                .parsePrivateKey()
                .toASN1Primitive()
                .getEncoded();
        String both = "Bag Attributes\n" + TestCertificateAuthority.pem(algorithm + " PRIVATE KEY", oldForm)
                + Files.readString(issued.certificate()) + Files.readString(authority.file());
        Path file = folder.resolve("both.pem");
        for (byte[] saved : List.of(
                both.getBytes(UTF_8),
                ("\uFEFF" + both.replace("\n", " \r\n  ")).getBytes(UTF_8),
                both.getBytes(StandardCharsets.UTF_16))) {
            Files.write(file, saved);
            assertThat(TlsIdentity.read(file, file).chain()).hasSize(2);
        }

        Path certificate = issued.certificate();
        Map<String, String> wrong = Map.of(
                "is cut short", both.substring(0, 100),
                "is encrypted", TestCertificateAuthority.pem("ENCRYPTED PRIVATE KEY", oldForm),
                "has no block", Files.readString(certificate),
                "does not belong",
                        Files.readString(authority
                                .issue(HOST, algorithm, Duration.ofDays(1))
                                .key()));
        wrong.forEach((cause, key) -> assertThatThrownBy(() -> Producer.builder("127.0.0.1:1")
                        .tls(trusting().withCertificate(certificate, Files.writeString(file, key)))
                        .build())
                .isInstanceOf(KeelException.class)
                .hasMessageContainingAll(file.toString(), cause));
    }
}
