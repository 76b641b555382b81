package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.TopicRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UsersAndAuditTest extends SecuredFixture {
    @Test
    void aUserThatGainsKeepsItsConnectionsAndOneThatLosesDoesNot() throws IOException {
        startSecured();
        RawClient shop = as("shop");
        RawClient billing = as("billing");
        RawClient removed = as("nobody");
        RawClient oldSecret = as("other");
        for (RawClient client : List.of(shop, removed, oldSecret)) {
            client.ok(Frame.request(RequestCode.CLUSTER_INFO));
        }
        billing.start(pull(0, 60_000, "*"));
        assertThat(billing.responsesSoFar()).isEmpty();

        writeUsers(USERS.replace("publish = orders", "publish = orders, news")
                .replace("subscribe = orders", "subscribe = orders, !ord*")
                .replace("[nobody]", "[newcomer]")
                .replace("[other]", "[ other ]; secret = new;"));

        for (RawClient client : List.of(billing, removed, oldSecret)) {
            assertThat(client.awaitDisconnect()).contains("changed or removed");
        }
        shop.ok(send("news", 0, "", new byte[1]));
        as("billing").refused(pull(0, 0, "*"), ResponseCode.NO_PERMISSION, "may not subscribe");
        as("nobody").refused(send("a"), ResponseCode.NO_PERMISSION, "unknown");
        as("other").refused(send("a"), ResponseCode.NO_PERMISSION, "secret is wrong");
        connect().as("other", "new").ok(send("other", 0, "", new byte[1]));
        assertThat(audit())
                .map(line -> line.get("event") + " " + line.get("user"))
                .contains(
                        "user-added newcomer",
                        "user-changed shop",
                        "user-changed billing",
                        "secret-changed other",
                        "user-removed nobody");
    }

    @Test
    void aFileThatCannotBeUsedLeavesTheUsersAsTheyWere() throws IOException {
        startSecured();
        writeUsers("[ops] rolle = admin");
        await().until(() -> http("ops", "/api/doctor", "").body().contains("users.conf:3"));

        writeUsers("[ops] role = admin");
        Files.setPosixFilePermissions(usersFile(), PosixFilePermissions.fromString("rw-r--r--"));
        await().until(() -> http("ops", "/api/doctor", "").body().contains("others than its owner"));
        as("shop").ok(send("still"));

        Files.setPosixFilePermissions(usersFile(), PosixFilePermissions.fromString("rw-------"));
        await().until(() -> !http("ops", "/api/doctor", "").body().contains("security-file"));
        as("shop").refused(send("no more"), ResponseCode.NO_PERMISSION, "unknown");
    }

    @Test
    void refusalsAndChangesAreRecordedAndSecretsAreNot() throws IOException {
        startSecured();
        as("shop").ok(send("fine"));
        as("billing").call(send("refused"));
        connect().as("shop", "wrong").call(send("refused"));
        connect().as("shop-secret", "shop").call(send("swapped"));
        as("ops")
                .call(Frame.request(RequestCode.SET_BROKER_CONFIG)
                        .body("initAuthenticationUser=ops-secret".getBytes(UTF_8)));
        as("ops").call(new DeleteGroupRequest("a\nb\u001b", true).encode());
        http("ops", "/api/config/set", "{'key':'brokerPermission','value':'6'}").json();
        stop();

        assertThat(audit())
                .map(line -> Stream.of("event", "user", "request", "cause")
                        .map(line::getString)
                        .filter(Objects::nonNull)
                        .collect(Collectors.joining("; ")))
                .containsExactly(
                        "change; ops; PUT_TOPIC",
                        "refused; billing; SEND; may not publish to the topic orders",
                        "refused; shop; SEND; wrong secret",
                        "refused; SEND; unknown user",
                        "change; ops; SET_BROKER_CONFIG",
                        "change; ops; DELETE_GROUP",
                        "change; ops; /api/config/set");
        assertThat(audit().get(0).getString("from")).startsWith("127.0.0.1:");
        assertThat(audit().get(0).getJSONObject("details"))
                .containsEntry("topic", TOPIC)
                .doesNotContainKey("Signature");
        assertThat(audit().get(5).getJSONObject("details")).containsEntry("groupName", "a?b?");
        try (Stream<Path> files = Files.walk(root.resolve("store"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, ISO_8859_1).contains("-secret"))
                        .as(file.toString())
                        .isFalse();
            }
        }
    }

    @Test
    void aFloodOfRefusalsIsCountedAndHidesNoChange() throws IOException {
        startSecured();
        RawClient stranger = connect();
        for (int i = 0; i < 500; i++) {
            stranger.call(send("flood"));
        }
        as("billing").call(send("refused"));
        as("ops").ok(new TopicRequest(TOPIC).encode(RequestCode.DELETE_TOPIC));
        stop();

        assertThat(audit())
                .filteredOn(line -> "no credentials".equals(line.get("cause")))
                .hasSize(50);
        assertThat(audit().stream()
                        .mapToInt(line -> line.getIntValue("refusals"))
                        .sum())
                .isEqualTo(450);
        assertThat(audit())
                .map(line -> line.get("user") + " " + line.get("request"))
                .contains("billing SEND", "ops DELETE_TOPIC");
    }

    @Test
    void aUsersRateCountsMessagesOverAllItsConnections() throws IOException {
        writeUsers(USERS.replace("publish = orders", "publish = orders; sendRate = 3"));
        startSecured("maxSendRatePerUser=1");

        as("shop").ok(batch("a", "b"));
        as("shop").ok(send("c"));
        as("shop").refused(send("d"), ResponseCode.SYSTEM_BUSY, "3 messages a second (sendRate)");
        as("other").ok(send("other", 0, "", new byte[1])); // it counts once, though it waits for its topic
        as("everything").ok(batch("e", "f", "g"));
        time.advance(Duration.ofSeconds(2));
        as("shop").ok(send("h"));
        as("everything")
                .refused(send("i"), ResponseCode.SYSTEM_BUSY, "(maxSendRatePerUser), and has used up the next 1000 ms");
        time.advance(Duration.ofSeconds(1));
        as("everything").ok(send("j"));
        assertThat(maxOffset(as("ops"))).isEqualTo(8);
    }
}
