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

/** One fault after another under load, each kind once in turn; after the first round, also those that overlap. {@code -Dfaults} says how many, and {@code -Dfaults.seed} in which order. */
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
        Throwable stillWaiting;
        try (Installation installation = Installation.release(folder);
                ProcessReplicaSet trio = new ProcessReplicaSet(installation, folder)) {
            trio.start(ProcessReplicaSet.ALL);
            trio.awaitHealth();
            try (FaultWorkload clients = new FaultWorkload(trio.nameServices(), history)) {
                List<Fault> single = List.copyOf(EnumSet.range(Fault.KILL_LEADER, Fault.ROLLING_RESTART));
                List<Fault> deck = new ArrayList<>();
                for (int i = 0; i < Integer.getInteger("faults", single.size()); i++) {
                    if (deck.isEmpty()) {
                        deck.addAll(i == 0 ? single : List.of(Fault.values()));
                        Collections.shuffle(deck, random);
                    }
                    Fault fault = deck.remove(0);
                    clients.awaitService();
                    System.out.println(LocalTime.now(ZoneOffset.UTC) + " fault " + (i + 1) + ": " + fault);
                    inflict(fault, trio, clients);
                }
                clients.stopSending();
                stillWaiting = catchThrowable(trio::awaitNothingWaiting);
                clients.readBack();
            }
            history.logDigests.putAll(trio.logDigests());
        }
        System.out.println(history.acknowledged.size() + " acknowledged, " + history.released.size()
                + " timers and transactions delivered");
        outageMillis.forEach(
                (fault, times) -> System.out.println(fault + ": " + times.size() + " times, served again after "
                        + times.stream().sorted().toList().get(times.size() / 2) + " ms (median), "
                        + Collections.max(times) + " ms at most"));
        assertThat(history.violations()).as("seed %d", seed).isEmpty();
        assertThat(stillWaiting).isNull();
        assertThat(history.released)
                .anyMatch(label -> label.startsWith("timer"))
                .anyMatch(label -> label.startsWith("commit"));
    }

    private void timeService(Fault after, ProcessReplicaSet trio, FaultWorkload clients) {
        long millis = clients.awaitService().toMillis();
        outageMillis.computeIfAbsent(after, first -> new ArrayList<>()).add(millis);
        if (millis > 5000) {
            System.out.println("served again only after " + millis + " ms" + trio.outputs());
        }
    }

    private void inflict(Fault fault, ProcessReplicaSet trio, FaultWorkload clients) throws Exception {
        int leader = trio.awaitHealth();
        int follower = 1 + (leader + random.nextInt(2)) % 3;
        boolean heads = random.nextBoolean();
        int victim = fault.name().endsWith("LEADER") || (fault == Fault.WIPE && heads) ? leader : follower;
        Runnable served = () -> timeService(fault, trio, clients);
        switch (fault) {
            case KILL_LEADER, KILL_FOLLOWER, WIPE -> {
                trio.kill(List.of(victim));
                served.run();
                if (fault == Fault.WIPE) {
                    trio.wipe(victim);
                }
                trio.start(List.of(victim));
            }
            case KILL_ALL -> {
                trio.kill(ProcessReplicaSet.ALL);
                trio.start(ProcessReplicaSet.ALL);
                served.run();
            }
            case PAUSE_LEADER, PAUSE_FOLLOWER -> {
                trio.signal(victim, "STOP");
                served.run();
                trio.awaitMissed(victim);
                trio.signal(victim, "CONT");
            }
            case CUT_OFF_LEADER, CUT_OFF_FOLLOWER -> {
                trio.network.cutOff(victim);
                served.run();
                trio.awaitMissed(victim);
                trio.network.cutOff(0);
            }
            case KILL_TWO -> {
                List<Integer> two = List.of(follower, heads ? leader : 6 - leader - follower);
                trio.kill(two);
                trio.start(List.of(two.get(1)));
                served.run();
                trio.start(List.of(follower));
            }
            case KILL_LEADER_DURING_A_COPY -> {
                trio.kill(List.of(follower));
                trio.wipe(follower);
                trio.start(List.of(follower));
                trio.awaitFirstBytes(follower);
                trio.kill(List.of(leader));
                trio.start(List.of(leader));
                served.run();
            }
            case KILL_SUCCESSOR_DURING_A_CUT -> {
                trio.network.cutOff(leader);
                timeService(Fault.CUT_OFF_LEADER, trio, clients);
                int successor = trio.awaitMissed(leader);
                trio.kill(List.of(successor));
                trio.network.cutOff(0);
                served.run();
                trio.start(List.of(successor));
            }
            case ROLLING_RESTART -> {
                for (int node : ProcessReplicaSet.ALL) {
                    trio.awaitHealth();
                    trio.stop(node);
                    served.run();
                    trio.start(List.of(node));
                }
            }
        }
    }
}
