package io.keelmq.e2e;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** Injects one fault at a time into a healthy replica set, times the recovery, and ends the fault again. */
final class FaultInjector {
    private static final Duration SLOW_RECOVERY = Duration.ofSeconds(5);

    private final ProcessReplicaSet replicaSet;
    private final FaultWorkload clients;
    private final Random random;
    private final RecoveryTimes times;
    private final List<Long> failoverMillis = new ArrayList<>();

    FaultInjector(ProcessReplicaSet replicaSet, FaultWorkload clients, Random random, RecoveryTimes times) {
        this.replicaSet = replicaSet;
        this.clients = clients;
        this.random = random;
        this.times = times;
    }

    /** Returns the wall-clock times at which leaders were made to fail. */
    List<Long> failoverMillis() {
        return failoverMillis;
    }

    void inject(Fault fault) throws IOException, InterruptedException {
        int leader = replicaSet.awaitHealth();
        clients.awaitService();
        List<Integer> followers = new ArrayList<>(replicaSet.nodes());
        followers.remove((Integer) leader);
        Collections.shuffle(followers, random);
        int follower = followers.get(0);
        boolean coinFlip = random.nextBoolean();
        int anyNode = coinFlip ? leader : follower;
        List<Integer> majority = new ArrayList<>(followers.subList(0, followers.size() / 2 + 1));
        majority.set(0, anyNode);
        var run = new Run(fault, leader, random.nextBoolean());
        switch (fault) {
            case KILL_LEADER -> run.kill(List.of(leader));
            case KILL_FOLLOWER -> run.kill(List.of(follower));
            case KILL_MINORITY -> run.kill(List.of(leader, follower));
            case KILL_MAJORITY -> run.killAndRestart(majority, majority.subList(0, 1));
            case KILL_ALL -> run.killAndRestart(replicaSet.nodes(), replicaSet.nodes());
            case PAUSE_LEADER -> run.pause(leader);
            case PAUSE_FOLLOWER -> run.pause(follower);
            case CUT_OFF_LEADER -> run.cutOff(List.of(leader));
            case CUT_OFF_FOLLOWER -> run.cutOff(List.of(follower));
            case CUT_OFF_MINORITY -> run.cutOff(List.of(leader, follower));
            case WIPE -> run.wipe(anyNode);
            case ROLLING_RESTART -> run.restartInTurn();
            case KILL_LEADER_DURING_A_COPY -> run.killLeaderDuringCopyTo(follower);
            case KILL_SUCCESSOR_DURING_A_CUT -> run.killSuccessorDuringACut();
            case RAFT_LOG_FSYNC_FAILS_ON_LEADER -> run.breakDisks(Map.of(leader, DiskFault.RAFT_LOG_FSYNC));
            case RAFT_LOG_FSYNC_FAILS_ON_FOLLOWER -> run.breakDisks(Map.of(follower, DiskFault.RAFT_LOG_FSYNC));
            case RAFT_LOG_FSYNC_FAILS_ON_MAJORITY -> run.failFsyncsOf(majority);
            case STORE_FSYNC_FAILS_ON_LEADER -> run.breakDisks(Map.of(leader, DiskFault.STORE_FSYNC));
            case STORE_FSYNC_FAILS_ON_FOLLOWER -> run.breakDisks(Map.of(follower, DiskFault.STORE_FSYNC));
            case RAFT_LOG_FULL_ON_LEADER -> run.breakDisks(Map.of(leader, DiskFault.RAFT_LOG_FULL));
            case STORE_FULL_ON_LEADER -> run.breakDisks(Map.of(leader, DiskFault.STORE_FULL));
            case DISK_FULL_ON_LEADER -> run.breakDisks(Map.of(leader, DiskFault.ALL_FULL));
            case DISK_FULL_ON_FOLLOWER -> run.breakDisks(Map.of(follower, DiskFault.ALL_FULL));
            case DISKS_FAIL_ON_MINORITY ->
                run.breakDisks(Map.of(leader, DiskFault.RAFT_LOG_FSYNC, follower, DiskFault.ALL_FULL));
        }
    }

    /** Carries out one fault. */
    private final class Run {
        private final Fault fault;
        private final int leader;
        /** Whether a node crashes on its broken disk, instead of recovering in place once the disk works again. */
        private final boolean crashes;

        Run(Fault fault, int leader, boolean crashes) {
            this.fault = fault;
            this.leader = leader;
            this.crashes = crashes;
        }

        void kill(List<Integer> victims) throws IOException {
            replicaSet.kill(victims);
            awaitServiceWithout(victims);
            replicaSet.start(victims);
        }

        void wipe(int victim) throws IOException {
            replicaSet.kill(List.of(victim));
            awaitServiceWithout(List.of(victim));
            replicaSet.wipe(victim);
            replicaSet.start(List.of(victim));
        }

        /** Service must return with only the first nodes restarted. */
        void killAndRestart(List<Integer> victims, List<Integer> first) throws IOException {
            replicaSet.kill(victims);
            replicaSet.start(first);
            awaitService(fault, false, System.nanoTime());
            replicaSet.start(
                    victims.stream().filter(node -> !first.contains(node)).toList());
        }

        void pause(int victim) throws IOException, InterruptedException {
            replicaSet.signal(victim, "STOP");
            awaitServiceWithout(List.of(victim));
            replicaSet.awaitReportedDown(List.of(victim));
            replicaSet.signal(victim, "CONT");
        }

        void cutOff(List<Integer> victims) {
            replicaSet.network.cutOff(victims);
            awaitServiceWithout(victims);
            replicaSet.awaitReportedDown(victims);
            replicaSet.network.cutOff(List.of());
        }

        void restartInTurn() throws IOException, InterruptedException {
            for (int node : replicaSet.nodes()) {
                replicaSet.awaitHealth();
                replicaSet.stop(node);
                awaitService(fault, false, System.nanoTime());
                replicaSet.start(List.of(node));
            }
        }

        void killLeaderDuringCopyTo(int follower) throws IOException {
            replicaSet.kill(List.of(follower));
            replicaSet.wipe(follower);
            replicaSet.start(List.of(follower));
            replicaSet.awaitFirstBytes(follower);
            killAndRestart(List.of(leader), List.of(leader));
        }

        void killSuccessorDuringACut() throws IOException {
            replicaSet.network.cutOff(List.of(leader));
            awaitService(Fault.CUT_OFF_LEADER, true, System.nanoTime());
            int successor = replicaSet.awaitReportedDown(List.of(leader));
            replicaSet.kill(List.of(successor));
            replicaSet.network.cutOff(List.of());
            awaitService(fault, true, System.nanoTime());
            replicaSet.start(List.of(successor));
        }

        /** The time runs from the first failed call until a node with a working disk serves. */
        void breakDisks(Map<Integer, DiskFault> faults) throws IOException {
            List<Integer> victims = List.copyOf(faults.keySet());
            long startNanos = replicaSet.breakDisks(faults);
            replicaSet.awaitLeaderOutside(victims);
            awaitService(fault, victims.contains(leader), startNanos);
            replicaSet.awaitReportedDown(victims);
            repairDisks(victims);
        }

        /** Nothing can be made durable meanwhile, so nothing may be acknowledged. The time runs from the repair. */
        void failFsyncsOf(List<Integer> majority) throws IOException {
            replicaSet.breakDisks(
                    majority.stream().collect(Collectors.toMap(node -> node, node -> DiskFault.RAFT_LOG_FSYNC)));
            clients.assertNothingIsAcknowledgedFor(Duration.ofSeconds(1));
            repairDisks(majority);
            awaitService(fault, false, System.nanoTime());
        }

        private void repairDisks(List<Integer> victims) throws IOException {
            List<Integer> crashed = crashes ? victims : List.of();
            replicaSet.kill(crashed);
            replicaSet.repairDisks();
            replicaSet.start(crashed);
        }

        private void awaitServiceWithout(List<Integer> victims) {
            awaitService(fault, victims.contains(leader), System.nanoTime());
        }

        private void awaitService(Fault after, boolean failover, long startNanos) {
            if (failover) {
                failoverMillis.add(System.currentTimeMillis());
            }
            clients.awaitService();
            Duration time = Duration.ofNanos(System.nanoTime() - startNanos);
            times.add(after, failover, time);
            if (time.compareTo(SLOW_RECOVERY) > 0) {
                System.out.println("served again only after " + time.toMillis() + " ms" + replicaSet.outputs());
            }
        }
    }
}
