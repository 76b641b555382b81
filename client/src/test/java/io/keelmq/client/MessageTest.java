package io.keelmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelmq.client.internal.message.MessageIds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MessageTest {
    static Stream<Arguments> mistakes() {
        Message.Builder message = Message.builder("orders");
        return Stream.of(
                mistake("U+002F", () -> Message.of("a/b", "x")),
                mistake("a body's bytes", () -> Message.of("orders", "")),
                mistake("a body's bytes", () -> Message.of("orders", new byte[16 << 20])),
                mistake("contain a space", () -> message.key("two words")),
                mistake("contain ||", () -> message.tag("a||b")),
                mistake("end with a space", () -> Filter.tags("paid ")),
                mistake("U+0001", () -> message.property("note", "x\2DELAY\0013")),
                mistake("is reserved", () -> message.property("DELAY", "3")),
                mistake("cannot be negative", () -> message.delay(Duration.ofSeconds(-1))),
                mistake("1970", () -> message.deliverAt(Instant.MAX)),
                mistake("host:port", () -> Producer.builder("localhost")),
                mistake(
                        "already subscribed",
                        () -> PushConsumer.builder("localhost:1", "g")
                                .subscribe("a")
                                .subscribe("a")),
                mistake("cannot contain , or =", () -> TopicSpec.of("a").attribute("a", "1,-b")));
    }

    private static Arguments mistake(String cause, ThrowingCallable call) {
        return Arguments.of(cause, call);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void aWrongArgumentIsRefusedWhereItIsGiven(String cause, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class).hasMessageContaining(cause);
    }

    @Test
    void aBuiltMessageDoesNotChangeWithItsBuilder() {
        Message.Builder builder = Message.builder("orders").body("one").key("a").property("p", "1");
        Message message = builder.build();

        builder.body("two").key("b").property("p", "2");

        assertThat(List.of(message.body(), message.keys(), message.properties()))
                .isEqualTo(List.of(UTF_8.encode("one"), List.of("a"), Map.of("p", "1")));
        assertThat(message.body().isReadOnly()).isTrue();
    }

    @Test
    void idsStayUniqueWhenTheClockGoesBack() {
        MessageIds ids = new MessageIds();
        long start = Instant.parse("2026-03-15T00:00:00Z").toEpochMilli();

        Set<String> distinct = IntStream.range(0, 200_000)
                .mapToObj(i -> ids.next(start - i % 3))
                .collect(Collectors.toSet());

        assertThat(distinct.size()).isEqualTo(200_000);
        assertThat(ids.next(start)).matches("7F000001[89A-F][0-9A-F]{23}");
    }
}
