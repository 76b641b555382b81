package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.alibaba.fastjson2.JSONObject;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessageCommandTest extends AdminFixture {
    @Test
    void findsByKeyIdOffsetAndTime() {
        sendOrders("a", "b", "c");
        JSONObject second =
                admin("message -t orders --key key-b --json").objects().get(0);

        assertThat(second).containsEntry("body", "b").containsEntry("offset", 1);
        assertThat(column("body", "message -t orders --id " + second.get("id"))).containsExactly("b");
        assertThat(column("body", "message -t orders --id " + second.get("offsetId")))
                .containsExactly("b");
        assertThat(column("body", "message -t orders --queue 0 --offset 1 --count 5"))
                .containsExactly("b", "c");
        assertThat(column("body", "message -t orders --since " + second.get("storeTime")))
                .containsExactly("b", "c");
        assertThat(column("body", "message -t orders --since 1h --until " + second.get("storeTime")))
                .containsExactly("a", "b");
        assertThat(admin("message -t orders --key absent").failure(1)).contains("no such message");
        assertThat(admin("message -t orders --queue 0 --offset 3").failure(1)).contains("no such message");
        assertThat(admin("message -t orders").failure(2)).contains("--key");
    }

    @Test
    void aTimeRangeReachesPastTheNewestMessagesOfAKey() {
        sendOrders("old");
        String stored = column("storeTime", "message -t orders --key key-old").get(0);
        admin("send -t orders --key key-old", Collections.nCopies(70, "new").toArray(String[]::new))
                .lines();

        assertThat(column("body", "message -t orders --key key-old --until " + stored))
                .containsExactly("old");
        assertThat(column("body", "message -t orders --until 9999-12-31T23:59:59Z"))
                .hasSize(71);
        assertThat(admin("message -t orders --since 9999-12-31T23:59:59Z").failure(1))
                .contains("no such message");
    }

    @Test
    void aTraceNamesEachGroupsState() {
        sendOrders("a", "b");
        admin("consume -t orders -g billing").lines();
        admin("consume -t orders -g audit --count 1").lines();

        assertThat(admin("message trace key-b").out())
                .contains("at offset 1 of queue 0 of orders", "Group billing: consumed", "Group audit: pending");
        assertThat(admin("message trace absent").failure(1)).contains("no message has");
    }

    @Test
    void aTimerIsListedTracedAndCancelled() {
        String id = column("id", "send -t later --delay 1h --key k reminder").get(0);
        await().until(() -> column("id", "timer list").equals(List.of(id)));
        assertThat(column("id", "timer list -t other")).isEmpty();
        assertThat(admin("timer list").lines().get(1)).contains("later", "reminder");
        assertThat(admin("message trace k").out()).contains("delayed until");

        assertThat(admin("timer cancel", id).exitCode()).isNotZero();
        admin("timer cancel --yes", id).lines();
        await().until(() -> column("id", "timer list").isEmpty());
        assertThat(admin("timer cancel --yes", id).failure(1)).contains("no timer");
    }

    @Test
    void noEscapeInAMessageReachesTheTerminal() {
        String escapes = "\033]0;title\007\u009b2J";
        admin("send -t orders --key k -p", "note=" + escapes, escapes).lines();
        admin("send -t orders --delay 1h", escapes).lines();
        admin("consume -t orders").lines();
        for (String command : List.of("message -t orders --key k", "message trace k", "timer list")) {
            for (String form : List.of("", " --json")) {
                assertThat(admin(command + form).out()).contains("title").doesNotContain("\033", "\007", "\u009b");
            }
        }
    }
}
