package io.keelmq.replication.internal;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.store.internal.StoreTask;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.simulation.SeededRandom;
import io.keelmq.store.internal.simulation.SimulatedHost;
import io.keelmq.store.internal.simulation.Violation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Plays one replica set's life from a seed, on one thread: clients work while nodes crash, lose power, are partitioned
 * or wiped. Then the faults stop, and the replica set must recover, finish all pending work and agree on the outcome.
 */
final class ReplicationSimulation {
    /** A caller that has waited this many steps for a commit runs into the timeout. */
    private static final int TIMEOUT_STEPS = 150;

    private record Action(String name, Consumer<SimulatedNode> body) {}

    private final SeededRandom random;
    private final boolean ignoresFlushes;
    private final Consumer<String> trace;
    private final List<Peer> peers;
    private final StoreConfig config;
    private final ConsensusModel consensus;
    private final SimulatedClients clients;
    private final Map<String, SimulatedNode> nodes = new TreeMap<>();
    private final Set<String> wiped = new HashSet<>();
    private final List<Action> actions = new ArrayList<>();
    private long passedMillis;

    ReplicationSimulation(long seed, boolean ignoresFlushes, Consumer<String> trace) {
        random = new SeededRandom(seed);
        this.ignoresFlushes = ignoresFlushes;
        this.trace = trace;
        peers = IntStream.rangeClosed(1, random.oneOf(3, 3, 3, 5))
                .mapToObj(number -> new Peer("n" + number, new Endpoint("n" + number, 1)))
                .toList();
        config = StoreConfig.defaults(Path.of("/data/store").toAbsolutePath())
                .with(new FileSizes(random.oneOf(4096, 16384), random.oneOf(5, 300), 7, random.oneOf(24, 300)));
        consensus = new ConsensusModel(random, peers.size(), this::runOthersUntil);
        clients = new SimulatedClients(random, consensus.commitLog);
        addNormalWork();
        addFaults();
    }

    private void addNormalWork() {
        add("commit", 100, any -> repeat(consensus::commitOne));
        add("apply", 300, node -> repeat(node::applyOne));
        add("change role", 120, SimulatedNode::changeRole);
        add("notice", 30, node -> consensus.checkLeadership(node.id));
        add("elect", 40, this::electIfLeaderless);
        add("rejoin", 40, this::rejoin);
        add("flush", 100, any -> onLeader(leader -> leader.store.step(StoreTask.FLUSH)));
        add("send", 100, any -> onLeader(clients::send));
        vary("send pending", 40, any -> onLeader(clients::sendPending));
        vary("decide", 10, any -> onLeader(clients::decide));
        vary("respond to checks", 10, any -> onLeader(clients::respondToChecks));
        vary("pop", 20, any -> onLeader(clients::pop));
        vary("acknowledge", 15, any -> onLeader(leader -> clients.acknowledge(leader, 70)));
        vary("pull", 8, any -> onLeader(clients::pull));
        vary("pass time", 8, any -> pass(TimeUnit.SECONDS.toMillis(random.oneOf(1, 40, 600))));
        vary("fire timers", 80, node -> stepStore(node, StoreTask.FIRE_TIMERS));
        vary("dispatch", 80, node -> stepStore(node, StoreTask.DISPATCH));
        vary("checkpoint", 20, node -> stepStore(node, StoreTask.CHECKPOINT));
        vary("watch disk", 10, node -> stepStore(node, StoreTask.WATCH_DISK));
        vary("save", 40, SimulatedNode::save);
        vary("flush the log", 5, SimulatedNode::flushLog);
        vary("audit", 5, SimulatedNode::audit);
    }

    private void addFaults() {
        vary("kill", 4, SimulatedNode::exit);
        vary("crash soon", 5, node -> node.host.dieAfter(random.below(random.oneOf(3, 15, 60))));
        add("power cut", 6, this::cutPower);
        vary("power cut everywhere", 2, any -> nodes.values().forEach(this::cutPower));
        vary("fail an fsync", 4, node -> node.host.failFlushAfter(random.below(8)));
        vary("fill the disk", 1, node -> node.host.fillDisk(random.below(8192)));
        add("cancel disk faults", 10, node -> node.host.cancelFaults());
        vary("partition", 3, node -> consensus.partitioned.add(node.id));
        add("reconnect", 25, node -> consensus.partitioned.remove(node.id));
        vary("needless election", 6, node -> consensus.elect(node.id));
        vary("time out", 2, any -> consensus.timeOutAll());
        vary("hand over", 6, SimulatedNode::handOver);
        vary("install a snapshot", 4, SimulatedNode::installSnapshot);
        vary("wipe", 2, this::wipe);
    }

    private void add(String name, int weight, Consumer<SimulatedNode> body) {
        actions.addAll(Collections.nCopies(weight, new Action(name, body)));
    }

    /** Each seed gets its own weights, because some states are reached only if an action is absent for long. */
    private void vary(String name, int weight, Consumer<SimulatedNode> body) {
        add(name, weight * random.oneOf(0, 1, 1, 2), body);
    }

    /** Returns the largest number of entries that a leader had in flight. */
    int play() {
        try {
            peers.forEach(peer -> start(peer.id(), new SimulatedHost(random, ignoresFlushes)));
            runWithoutFaults(() -> leader() != null && clients.createTopic(leader()) ? null : "there is no topic");
            consensus.faulty = true;
            for (int steps = random.between(200, 1500); steps > 0; steps--) {
                Action action = random.pick(actions);
                SimulatedNode node = anyNode();
                trace.accept(action.name() + " " + node.id);
                action.body().accept(node);
                clients.rethrowFromCallbacks();
            }
            consensus.faulty = false;
            drain();
            return consensus.mostInFlight;
        } finally {
            nodes.values().forEach(SimulatedNode::exit);
        }
    }

    private void drain() {
        trace.accept("no more faults");
        consensus.partitioned.clear();
        nodes.values().forEach(node -> node.host.cancelFaults());
        runWithoutFaults(() -> {
            pass(TimeUnit.HOURS.toMillis(1));
            onLeader(clients::respondToChecks);
            onLeader(leader -> clients.acknowledge(leader, 100));
            String[] pending = {"there is no leader"};
            onLeader(leader -> pending[0] = clients.pendingWork(leader));
            if (pending[0] != null) {
                onLeader(clients::pop);
                settle();
                onLeader(leader -> clients.acknowledge(leader, 100));
            }
            return pending[0];
        });
        runWithoutFaults(() -> nodes.values().stream()
                .filter(node -> !node.isComplete()
                        || !consensus.isAllApplied(
                                node.applier.state().committed().index()))
                .findFirst()
                .map(node -> node.id + " has not caught up")
                .orElse(null));
        for (SimulatedNode node : nodes.values()) {
            Violation.unless(node.store.replica().end() == consensus.commitLog.end(), "%s ends elsewhere", node.id);
            node.audit();
            Violation.unless(node.attempt(() -> clients.checkOutcome(node)), "%s cannot be read", node.id);
        }
    }

    private interface Goal {
        /** Returns what is missing, or null once the goal is reached. */
        String missing();
    }

    private void runWithoutFaults(Goal goal) {
        String missing = "";
        for (int round = 0; missing != null; round++) {
            Violation.unless(round < 60, "long after the last fault, %s", missing);
            settle();
            missing = goal.missing();
            clients.rethrowFromCallbacks();
        }
    }

    /** Gives every thread of every node a turn. */
    private void settle() {
        for (Peer peer : peers) {
            rejoin(nodes.get(peer.id()));
            SimulatedNode node = nodes.get(peer.id());
            consensus.checkLeadership(node.id);
            electIfLeaderless(node);
            node.changeRole();
            List.of(StoreTask.WATCH_DISK, StoreTask.FIRE_TIMERS, StoreTask.FLUSH)
                    .forEach(task -> stepStore(node, task));
        }
        for (int i = 0; i < 100; i++) {
            consensus.commitOne();
            nodes.values().forEach(SimulatedNode::applyOne);
        }
        for (SimulatedNode node : nodes.values()) {
            List.of(StoreTask.FLUSH, StoreTask.DISPATCH).forEach(task -> stepStore(node, task));
        }
    }

    /** Runs what can run while a thread waits for a commit. */
    private void runOthersUntil(BooleanSupplier done) {
        for (int steps = 1; !done.getAsBoolean(); steps++) {
            Violation.unless(steps < 10 * TIMEOUT_STEPS, "a thread waits forever");
            SimulatedNode node = anyNode();
            consensus.commitOne();
            repeat(node::applyOne);
            if (!consensus.faulty) {
                nodes.values().forEach(SimulatedNode::applyOne);
            } else if (steps % TIMEOUT_STEPS != 0) {
                interfere(node);
            }
            if (steps % TIMEOUT_STEPS == 0) {
                consensus.timeOutAll();
            }
        }
    }

    private void interfere(SimulatedNode node) {
        switch (random.below(60)) {
            case 0 -> consensus.elect(node.id);
            case 1, 2, 3 -> consensus.checkLeadership(node.id);
            case 4, 5, 6, 7 -> node.changeRole();
            case 8, 9, 10, 11, 12, 13 -> {
                if (node.isServing()) {
                    node.attempt(() -> clients.send(node));
                }
            }
            case 14, 15, 16, 17 -> {
                if (node.isServing() && !isFlusherLocked()) {
                    node.attempt(() -> node.store.step(StoreTask.FLUSH));
                }
            }
            default -> {}
        }
    }

    /** The sender waits with the flusher's lock held. That lock is reentrant, and would not stop the only thread. */
    private static boolean isFlusherLocked() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".ReplicationSender")));
    }

    private void repeat(Runnable step) {
        for (int rest = random.between(1, 4); rest > 0; rest--) {
            step.run();
        }
    }

    private SimulatedNode anyNode() {
        return nodes.get(random.pick(peers).id());
    }

    /** Returns one of the nodes that take themselves for the leader, or null. */
    private SimulatedNode leader() {
        List<SimulatedNode> serving =
                nodes.values().stream().filter(SimulatedNode::isServing).toList();
        return serving.isEmpty() ? null : random.pick(serving);
    }

    private interface Request {
        void sendTo(SimulatedNode leader) throws IOException;
    }

    private void onLeader(Request request) {
        SimulatedNode leader = leader();
        if (leader != null) {
            leader.step(() -> request.sendTo(leader));
        }
    }

    private static void stepStore(SimulatedNode node, StoreTask task) {
        if (node.store != null) {
            node.step(() -> node.store.step(task));
        }
    }

    private void electIfLeaderless(SimulatedNode node) {
        if (!consensus.hasLeader()) {
            consensus.elect(node.id);
        }
    }

    private void pass(long millis) {
        passedMillis += millis;
        nodes.values().forEach(node -> node.host.pass(millis));
    }

    private void start(String id, SimulatedHost host) {
        Runnable applyMeanwhile = () -> {
            if (random.percent(10)) {
                consensus.commitOne();
                nodes.get(id).applyOne();
            }
        };
        SimulatedNode node =
                new SimulatedNode(id, peers, config, host, consensus, new Network(id), applyMeanwhile, trace);
        nodes.put(id, node);
        if (consensus.faulty && random.percent(15)) {
            host.dieAfter(random.below(40));
        }
        node.start(!wiped.contains(id));
    }

    /** Restarts a dead node, or lets a wiped one take its next step towards voting again. */
    private void rejoin(SimulatedNode node) {
        if (node.host.isDead()) {
            node.exit();
            pass(1); // no restart is instant, and a lost lease must not share its id with a new one
            start(node.id, node.host);
        } else if (wiped.contains(node.id)) {
            node.installSnapshot();
            if (node.raft() != null) {
                wiped.remove(node.id);
            }
        }
    }

    private void cutPower(SimulatedNode node) {
        node.exit();
        node.host.losePower();
    }

    /** Only while the other nodes have everything, or the wiped node might have had the only copy. */
    private void wipe(SimulatedNode node) {
        if (nodes.values().stream().allMatch(SimulatedNode::isComplete)) {
            node.exit();
            wiped.add(node.id);
            SimulatedHost replacement = new SimulatedHost(random, ignoresFlushes);
            replacement.pass(passedMillis);
            start(node.id, replacement);
        }
    }

    /** Passes one node's requests to the others. Probes come on other threads, so it draws no random number for them. */
    private final class Network implements PeerClient {
        private final String from;

        Network(String from) {
            this.from = from;
        }

        private SimulatedNode reach(Peer peer) throws IOException {
            SimulatedNode node = nodes.get(peer.id());
            if (node.host.isDead() || node.raft() == null || !consensus.canReach(from, peer.id())) {
                throw new IOException(peer.id() + " does not respond");
            }
            return node;
        }

        @Override
        public ByteBuffer query(Peer peer, byte[] query) throws IOException {
            return ByteBuffer.wrap(reach(peer).queryHandler().respond(ByteBuffer.wrap(query)));
        }

        @Override
        public void commitNoOp(Peer leader) throws IOException {
            if (!reach(leader)
                    .raft()
                    .submit(new RaftEntry.NoOp(), Duration.ZERO)
                    .join()) {
                throw new IOException(leader.id() + " cannot commit");
            }
        }

        @Override
        public void close() {}
    }
}
