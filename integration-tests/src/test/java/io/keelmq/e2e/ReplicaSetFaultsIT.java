package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Injects faults into a replica set under load, and checks that no acknowledged message is lost, reordered or
 * duplicated.
 *
 * <p>The first round has each single fault once; later rounds add overlapping faults. {@code -Dfaults} sets the number
 * of faults, and {@code -Dfaults.seed} their order.
 * {@code -Dfaults.first} limits the first round to the faults that match a regular expression.
 */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class ReplicaSetFaultsIT {
    private enum Fault {
        KILL_LEADER,
        KILL_FOLLOWER,
        KILL_ALL,
        PAUSE_LEADER,
        PAUSE_FOLLOWER,
        CUT_OFF_LEADER,
        CUT_OFF_FOLLOWER,
        WIPE,
        ROLLING_RESTART,
        KILL_TWO,
        KILL_LEADER_DURING_A_COPY,
        KILL_SUCCESSOR_DURING_A_CUT
    }

    private final long seed = Long.getLong("faults.seed", 1);
    private final Random random = new Random(seed);
    private final Map<Fault, List<Long>> outageMillis = new EnumMap<>(Fault.class);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    @Timeout(value = 3, unit = TimeUnit.HOURS)
    void nothingAcknowledgedIsLostReorderedOrDoubled() throws Exception {
        HistoryChecker history = new HistoryChecker();
        Throwable stillPending;
        try (Installation installation = Installation.linked(folder);
                ProcessReplicaSet replicaSet = new ProcessReplicaSet(installation, folder)) {
            replicaSet.start(ProcessReplicaSet.ALL);
            replicaSet.awaitHealth();
            try (FaultWorkload clients = new FaultWorkload(replicaSet.nameServices(), history)) {
                List<Fault> single = EnumSet.range(Fault.KILL_LEADER, Fault.ROLLING_RESTART).stream()
                        .filter(fault -> fault.name().matches(System.getProperty("faults.first", ".*")))
                        .toList();
                List<Fault> remaining = new ArrayList<>();
                for (int i = 0; i < Integer.getInteger("faults", single.size()); i++) {
                    if (remaining.isEmpty()) {
                        remaining.addAll(i == 0 ? single : List.of(Fault.values()));
                        Collections.shuffle(remaining, random);
                    }
                    Fault fault = remaining.remove(0);
                    clients.awaitService();
                    System.out.println(LocalTime.now(ZoneOffset.UTC) + " fault " + (i + 1) + ": " + fault);
                    inject(fault, replicaSet, clients);
                }
                clients.stopSending();
                stillPending = catchThrowable(replicaSet::awaitNothingPending);
                clients.readBack();
            }
            history.logDigests.putAll(replicaSet.logDigests());
        }
        System.out.println(history.acknowledged.size() + " acknowledged, " + history.released.size()
                + " timers and transactions delivered");
        outageMillis.forEach(
                (fault, times) -> System.out.println(fault + ": " + times.size() + " times, served again after "
                        + times.stream().sorted().toList().get(times.size() / 2) + " ms (median), "
                        + Collections.max(times) + " ms at most"));
        assertThat(history.violations()).as("seed %d", seed).isEmpty();
        assertThat(stillPending).isNull();
        assertThat(history.released)
                .anyMatch(label -> label.startsWith("timer"))
                .anyMatch(label -> label.startsWith("commit"));
    }

    private void measureOutage(Fault after, ProcessReplicaSet replicaSet, FaultWorkload clients) {
        long millis = clients.awaitService().toMillis();
        outageMillis.computeIfAbsent(after, first -> new ArrayList<>()).add(millis);
        if (millis > 5000) {
            System.out.println("served again only after " + millis + " ms" + replicaSet.outputs());
        }
    }

    private void inject(Fault fault, ProcessReplicaSet replicaSet, FaultWorkload clients) throws Exception {
        int leader = replicaSet.awaitHealth();
        int follower = 1 + (leader + random.nextInt(2)) % 3;
        boolean coinFlip = random.nextBoolean();
        int victim = fault.name().endsWith("LEADER") || (fault == Fault.WIPE && coinFlip) ? leader : follower;
        Runnable served = () -> measureOutage(fault, replicaSet, clients);
        switch (fault) {
            case KILL_LEADER, KILL_FOLLOWER, WIPE -> {
                replicaSet.kill(List.of(victim));
                served.run();
                if (fault == Fault.WIPE) {
                    replicaSet.wipe(victim);
                }
                replicaSet.start(List.of(victim));
            }
            case KILL_ALL -> {
                replicaSet.kill(ProcessReplicaSet.ALL);
                replicaSet.start(ProcessReplicaSet.ALL);
                served.run();
            }
            case PAUSE_LEADER, PAUSE_FOLLOWER -> {
                replicaSet.signal(victim, "STOP");
                served.run();
                replicaSet.awaitReportedDown(victim);
                replicaSet.signal(victim, "CONT");
            }
            case CUT_OFF_LEADER, CUT_OFF_FOLLOWER -> {
                replicaSet.network.cutOff(victim);
                served.run();
                replicaSet.awaitReportedDown(victim);
                replicaSet.network.cutOff(0);
            }
            case KILL_TWO -> {
                List<Integer> two = List.of(follower, coinFlip ? leader : 6 - leader - follower);
                replicaSet.kill(two);
                replicaSet.start(List.of(two.get(1)));
                served.run();
                replicaSet.start(List.of(follower));
            }
            case KILL_LEADER_DURING_A_COPY -> {
                replicaSet.kill(List.of(follower));
                replicaSet.wipe(follower);
                replicaSet.start(List.of(follower));
                replicaSet.awaitFirstBytes(follower);
                replicaSet.kill(List.of(leader));
                replicaSet.start(List.of(leader));
                served.run();
            }
            case KILL_SUCCESSOR_DURING_A_CUT -> {
                replicaSet.network.cutOff(leader);
                measureOutage(Fault.CUT_OFF_LEADER, replicaSet, clients);
                int successor = replicaSet.awaitReportedDown(leader);
                replicaSet.kill(List.of(successor));
                replicaSet.network.cutOff(0);
                served.run();
                replicaSet.start(List.of(successor));
            }
            case ROLLING_RESTART -> {
                for (int node : ProcessReplicaSet.ALL) {
                    replicaSet.awaitHealth();
                    replicaSet.stop(node);
                    served.run();
                    replicaSet.start(List.of(node));
                }
            }
        }
    }
}
