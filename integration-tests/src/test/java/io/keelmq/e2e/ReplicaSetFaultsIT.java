package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Injects faults into replica sets of three and five nodes under load, and checks that no acknowledged message is lost,
 * reordered or duplicated, and that leases hold.
 *
 * <p>A default run has one short round of faults. {@code -Dfaults} sets their number, of which five nodes get a
 * quarter; later rounds have every fault once. {@code -Dfaults.seed} sets their order, and {@code -Dfaults.only} limits
 * them to those that match a regular expression.
 */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class ReplicaSetFaultsIT {
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final RecoveryTimes RECOVERY_TIMES = new RecoveryTimes();

    private final Random random = new Random(SEED);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @AfterAll
    static void printRecoveryTimes() {
        System.out.print(RECOVERY_TIMES.table());
    }

    @ParameterizedTest(name = "{0} nodes")
    @ValueSource(ints = {3, 5})
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    void nothingAcknowledgedIsLostReorderedOrDoubled(int nodes) throws Exception {
        List<Fault> faults = faultsFor(nodes);
        assumeFalse(faults.isEmpty(), "no fault was chosen for this size");
        HistoryChecker history = new HistoryChecker();
        Throwable unfinished;
        try (Installation installation = Installation.linked(folder);
                ProcessReplicaSet replicaSet = new ProcessReplicaSet(installation, folder.toRealPath(), nodes)) {
            replicaSet.start(replicaSet.nodes());
            replicaSet.awaitHealth();
            try (FaultWorkload clients = new FaultWorkload(replicaSet.nameServices(), history)) {
                FaultInjector injector = new FaultInjector(replicaSet, clients, random, RECOVERY_TIMES);
                for (int i = 0; i < faults.size(); i++) {
                    System.out.printf(
                            "%s %d nodes, fault %d: %s%n", LocalTime.now(ZoneOffset.UTC), nodes, i + 1, faults.get(i));
                    injector.inject(faults.get(i));
                }
                clients.stopSending();
                // If work is left, the checker's findings say more than the timeout does.
                unfinished = catchThrowable(() -> {
                    clients.awaitWorkQueueDrained();
                    replicaSet.awaitNothingPending();
                });
                clients.readBack();
                System.out.println(history.leases.summary(injector.failoverMillis()));
            }
            history.logDigests.putAll(replicaSet.logDigests());
            System.out.println("system calls that were made to fail: " + replicaSet.failedCalls());
        }
        System.out.println(history.acknowledged.size() + " acknowledged, " + history.released.size()
                + " timers and transactions delivered");
        assertThat(history.violations()).as("seed %d", SEED).isEmpty();
        assertThat(unfinished).isNull();
        assertThat(history.released)
                .anyMatch(label -> label.startsWith("timer"))
                .anyMatch(label -> label.startsWith("commit"));
        assertThat(history.leases.redeliveries())
                .as("messages that came again after their lease")
                .isPositive();
    }

    private List<Fault> faultsFor(int nodes) {
        Integer total = Integer.getInteger("faults");
        List<Fault> faults = shuffled(Fault.firstRound(nodes));
        if (total == null) {
            return faults;
        }
        int count = nodes == 5 ? total / 4 : total - total / 4;
        while (faults.size() < count) {
            List<Fault> round = shuffled(Fault.possibleWith(nodes));
            if (round.isEmpty()) {
                break;
            }
            faults.addAll(round);
        }
        return faults.stream().limit(count).toList();
    }

    private List<Fault> shuffled(Set<Fault> candidates) {
        List<Fault> chosen = new ArrayList<>(candidates);
        chosen.removeIf(fault -> !fault.name().matches(System.getProperty("faults.only", ".*")));
        Collections.shuffle(chosen, random);
        return chosen;
    }
}
