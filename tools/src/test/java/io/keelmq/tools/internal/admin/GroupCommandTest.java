package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.Filter;
import io.keelmq.client.PopConsumer;
import io.keelmq.client.PushConsumer;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class GroupCommandTest extends AdminFixture {
    private static final String RESET = "group reset billing -t orders";

    private PushConsumer.Builder billing() {
        return PushConsumer.builder(broker.nameService().toString(), "billing");
    }

    private long lag() {
        return admin("group describe billing --json").objects().get(0).getLongValue("lag");
    }

    @Test
    void listsAndDescribesLagInMessagesAndInTime() {
        assertThat(admin("group list").err()).contains("no groups yet");
        sendOrders("a", "b", "c");
        admin("consume -t orders -g billing --count 1").lines();

        assertThat(column("name", "group list")).containsExactly("billing");
        assertThat(column("name", "group list --all")).hasSizeGreaterThan(1);
        assertThat(admin("group list").lines().get(1)).matches("billing +broker-a +0 +2 +\\d+ m?s +0 *");
        assertThat(admin("group describe billing").lines())
                .anyMatch(line -> line.matches("orders +0 +0 +1 +3 +2 +\\d+ m?s"))
                .contains("No member is running.");
        assertThat(admin("topic describe orders").out()).contains("billing");
        assertThat(admin("group describe absent").failure(1)).contains("absent");
        assertThat(admin("topic describe absent").failure(1)).contains("absent");
    }

    @Test
    void aResetShowsItsEffectAndAsksFirst() {
        sendOrders("a", "b", "c");
        admin("consume -t orders -g billing").lines();

        assertThat(admin(RESET + " --to earliest --dry-run").out()).contains("3 messages again");
        assertThat(admin(RESET + " --to earliest").exitCode()).isNotZero();
        assertThat(admin(FakeTerminal.typing("n\n"), RESET + " --to earliest").exitCode())
                .isNotZero();
        assertThat(lag()).isZero();

        admin(FakeTerminal.typing("y\n"), RESET + " --to Earliest").lines();
        assertThat(lag()).isEqualTo(3);
        admin(RESET + " --queue 0 --offset 2 --yes").lines();
        assertThat(lag()).isEqualTo(1);
        assertThat(column("skipped", RESET + " --to latest --yes")).containsExactly("1");
        admin(RESET + " --yes --to", "1h ago").lines();
        assertThat(lag()).isEqualTo(3);

        assertThat(admin(RESET + " --offset 1 --yes").failure(2)).contains("--queue");
        assertThat(admin(RESET + " --queue 0 --offset 99 --yes").failure(1)).contains("offset");
    }

    @Test
    void showsConflictingSubscriptionsAndDeletesAGroupOnlyOnceItHasStopped() {
        sendOrders("a");
        try (PushConsumer old =
                        billing().subscribe("orders", Filter.tags("paid")).start(message -> {});
                PushConsumer updated =
                        billing().subscribe("orders", Filter.tags("refunded")).start(message -> {})) {
            await().untilAsserted(
                            () -> assertThat(admin("group describe billing").out())
                                    .contains("orders [paid]", "orders [refunded]", "Conflict"));
            LiveBroker.Outcome doctor = admin("doctor");
            assertThat(doctor.failure(1)).contains("finding");
            assertThat(doctor.out())
                    .contains(
                            "subscription-conflict",
                            "bin/admin.sh -n '" + broker.nameService() + "' group describe billing");
            assertThat(admin("group delete billing --yes").failure(1)).contains("2 running members");
        }
        await().until(() -> column("memberCount", "group list").equals(List.of("0")));
        assertThat(admin("group delete billing").exitCode()).isNotZero();
        admin("group delete billing --yes").lines();
        assertThat(column("name", "group list")).isEmpty();
    }

    @Test
    void aConsumerThatPopsCountsAsRunning() {
        sendOrders("a");
        try (PopConsumer consumer = PopConsumer.builder(broker.nameService().toString(), "billing", "orders")
                .start()) {
            assertThat(consumer.receive(1, Duration.ofMinutes(1), Duration.ofSeconds(10)))
                    .hasSize(1);
            assertThat(admin("group describe billing").out()).contains(" pop");
            assertThat(admin("group delete billing --yes").failure(1)).contains("1 running member");
        }
        await().until(() -> column("memberCount", "group list").equals(List.of("0")));
        assertThat(column("done", "group delete billing --yes")).containsExactly("deleted");
    }

    @Test
    void deadLettersAreListedResentOnceAndPurged() {
        sendOrders("a", "b");
        Queue<String> handled = new ConcurrentLinkedQueue<>();
        AtomicBoolean broken = new AtomicBoolean(true);
        try (PushConsumer consumer = billing().subscribe("orders").maxRetries(0).start(message -> {
            if (broken.get()) {
                throw new IllegalStateException("on purpose");
            }
            handled.add(message.bodyText());
        })) {
            await().until(() -> column("body", "dlq list billing").size() == 2);
            assertThat(admin("dlq list billing").lines().get(1)).contains("orders");
            assertThat(admin("message trace key-a").out()).contains("Group billing: dead");
            broken.set(false);

            assertThat(admin("dlq resend billing").exitCode()).isNotZero();
            admin("dlq resend billing --id", column("id", "dlq list billing").get(0))
                    .lines();
            assertThat(admin("dlq resend billing --yes").out()).contains("Resent 1 dead letter; 1 had been");
            await().untilAsserted(() -> assertThat(handled).containsExactlyInAnyOrder("a", "b"));
        }
        assertThat(admin("dlq purge billing").exitCode()).isNotZero();
        assertThat(admin("dlq purge billing --yes").lines()).containsExactly("Dropped 2 dead letters.");
        assertThat(column("id", "dlq list billing")).isEmpty();
        assertThat(admin("dlq list absent").failure(1)).contains("absent");
    }
}
