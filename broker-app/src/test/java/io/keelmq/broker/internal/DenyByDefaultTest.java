package io.keelmq.broker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.OperationRequest;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.PopHandle;
import io.keelmq.protocol.internal.request.PopSource;
import io.keelmq.protocol.internal.request.RecallHandle;
import io.keelmq.protocol.internal.request.SendResponse;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Tries every request code, API operation and HTTP path without a permission, so that a new one cannot be left open.
 */
class DenyByDefaultTest extends SecuredFixture {
    /** These reveal and change nothing of any topic or group. */
    private static final Set<Integer> FOR_ANY_USER = Set.of(RequestCode.CLUSTER_INFO, RequestCode.CHECK_SUBSCRIPTION);

    /** Builds a well-formed request of any code, which names the topic, its first message and a group. */
    private static Frame about(int code, Frame half) {
        Frame request = Frame.request(code);
        Stream.of("b", "topic", "statsKey").forEach(name -> request.field(name, TOPIC));
        Stream.of("consumerGroup", "group", "groupName", "producerGroup").forEach(name -> request.field(name, GROUP));
        Stream.of(
                        "e f g h queueId sysFlag bornTimestamp flag queueOffset commitOffset timestamp beginTimestamp endTimestamp index delayLevel tranStateTableOffset"
                                .split(" "))
                .forEach(name -> request.field(name, 0));
        Stream.of("maxMsgNums maxNum count invisibleTime readQueueNums writeQueueNums perm".split(" "))
                .forEach(name -> request.field(name, 1));
        Stream.of("clientID clientId key value namespace cluster".split(" ")).forEach(name -> request.field(name, "c"));
        return request.field("offset", positionIn(half))
                .field("commitLogOffset", positionIn(half))
                .field("msgId", SendResponse.decode(half).offsetIds())
                .field("transactionId", half.text("transactionId"))
                .field("commitOrRollback", 8)
                .field("decision", "rollback")
                .field("statsName", "TOPIC_PUT_NUMS")
                .field("recallHandle", new RecallHandle(TOPIC, "broker-a", 0, "id").encode())
                .field("extraInfo", new PopHandle(0, 0, 0, false, PopSource.TOPIC, "broker-a", 0, 0).encode())
                .field("operation", "status")
                .body("""
                        {"clientID":"c","clientId":"c","consumerGroup":"billing","topic":"orders","consumerDataSet":[{"groupName":"billing"}],
                         "acks":[{"b":"AQ==","c":"billing","t":"orders","q":0}]}""".getBytes(UTF_8));
    }

    @Test
    void noRequestIsServedWithoutAUserOrWithoutAPermission() throws Exception {
        startSecured();
        Frame half = as("shop").ok(sendWith("half", "TRAN_MSG=true", "PGROUP=" + GROUP));
        RawClient stranger = connect();
        RawClient nobody = as("nobody");
        RawClient ops = as("ops");
        List<Integer> codes = new ArrayList<>(IntStream.range(0, 1000).boxed().toList());
        for (Field constant : RequestCode.class.getFields()) {
            codes.add(constant.getInt(null));
        }
        Set<Integer> refused = new TreeSet<>();
        for (int code : codes) {
            stranger.refused(about(code, half), ResponseCode.NO_PERMISSION, "needs a user");
            Frame response = nobody.call(
                    code == RequestCode.OPERATE
                            ? new OperationRequest("status", Map.of()).encode()
                            : about(code, half));
            if (response.code() != ResponseCode.NOT_SUPPORTED && !FOR_ANY_USER.contains(code)) {
                assertThat(response.remark()).as("request %d", code).startsWith("the user nobody may not");
                refused.add(code);
            }
        }
        assertThat(refused).hasSizeGreaterThan(65);
        for (int code : refused) {
            assertThat(String.valueOf(ops.call(about(code, half)).remark()))
                    .as("request %d", code)
                    .doesNotContain("may not", "does not support");
        }
    }

    /** From the source, as there is no request that lists them. */
    private static List<MatchResult> operations() throws IOException {
        List<MatchResult> found = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("../core/src/main/java/io/keelmq/core/internal/admin"))) {
            for (Path file : files.toList()) {
                Pattern.compile("\\.(read|change)(?:Node)?\\(\\s*\"([a-z/-]+)\",\\s*[^\"\\s]")
                        .matcher(Files.readString(file))
                        .results()
                        .forEach(found::add);
            }
        }
        return found;
    }

    @Test
    void noOperationIsServedWithoutAUserOrWithoutAPermission() throws IOException {
        startSecured();
        assertThat(operations()).hasSizeGreaterThan(15);
        for (MatchResult operation : operations()) {
            String path = "/api/" + operation.group(2) + "?topic=orders&group=billing&name=orders";
            String json = operation.group(1).equals("change") ? "{'topic':'orders','group':'billing'}" : "";

            http("ops", "wrong", path, json).isRefused(401, "secret is wrong");
            http("nobody", path, json).isRefused(403, "the user nobody may not");
            as("nobody")
                    .refused(
                            new OperationRequest(
                                            operation.group(2), Map.of("topic", TOPIC, "group", GROUP, "name", TOPIC))
                                    .encode(),
                            ResponseCode.NO_PERMISSION,
                            "may not");
            assertThat(http("ops", path, json).status()).as(path).isIn(200, 400, 404);
            if (!json.isEmpty()) {
                http("watch", path, json).isRefused(403, "may not");
            }
        }
    }

    @Test
    void onlyTheHealthChecksAreOpen() throws IOException {
        startSecured();
        for (String path : List.of(
                "/",
                "/app.js",
                "/metrics",
                "/api/status",
                "/api/unknown",
                "/unknown",
                "/health",
                "/health/live/../../metrics")) {
            assertThat(get(path).status()).as(path).isEqualTo(401);
        }
        assertThat(get("/").head()).contains("Basic realm=");
        assertThat(get("/health/live").status()).isEqualTo(200);
        assertThat(get("/health/ready").status()).isEqualTo(200);
        assertThat(http("nobody", "/", "").status()).isEqualTo(200);
        http("shop", "/metrics", "").isRefused(403, "role monitor");
        assertThat(http("watch", "/metrics", "").body()).contains("keelmq_");
        assertThat(HttpCall.of(broker().httpAddress(), "GET /", "", "Host: localhost", "Authorization: Basic !!")
                        .status())
                .isEqualTo(401);
    }

    @Test
    void theApiShowsMessagesOnlyToThoseWhoMayReadThem() throws IOException {
        startSecured();
        String message = "{'topic':'orders','body':'hello'}";
        http("billing", "/api/send", message).isRefused(403, "publish");
        http("shop", "/api/send", message).json();
        maxOffset(as("shop"));

        assertThat(http("billing", "/api/messages?topic=orders", "").list("messages"))
                .hasSize(1);
        for (String path : List.of(
                "messages?topic=orders",
                "timers",
                "timers?topic=",
                "trace?key=k",
                "trace?key=k&topic=orders",
                "dead-letters?group=billing")) {
            http("watch", "/api/" + path, "").isRefused(403, "may not");
        }
    }
}
