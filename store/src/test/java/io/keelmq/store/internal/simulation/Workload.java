package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.StoreTask;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Picks the next action of a simulated process, and interleaves other actions while one blocks on the disk. */
final class Workload {
    /** The thread that does an action. None can do two at once. */
    private enum Actor {
        CLIENT,
        REPAIRER,
        DISPATCHER,
        FLUSHER,
        TICKER,
        HOUSEKEEPER,
        OPERATOR,
        DELIVERY,
        TIMER,
        /** Acts only while nobody else does. */
        ENVIRONMENT
    }

    private record Action(String name, Actor actor, Runnable body) {}

    private static final Set<Actor> PASS_FLUSH_AND_STATE = EnumSet.of(Actor.CLIENT, Actor.REPAIRER, Actor.DISPATCHER);

    private final BrokerProcess run;
    private final SeededRandom random;
    private final Consumer<String> trace;
    private final SimulatedOperator operator;
    private final SimulatedConsumer reader;
    private final StoreAudit audit;
    private final BackgroundTasks background;
    private final JobConsumer jobConsumer;
    private final JobAudit jobAudit;
    private final List<Action> weighted = new ArrayList<>();
    private final int interleavingPercent;
    /** Null between actions, and while interleaved actions run. */
    private Actor interruptible;

    /** Unbounded, a long look-up would let in sends that make it longer. */
    private int interruptionsLeft;

    Workload(BrokerProcess run, int maxBatch, boolean withJobs, Consumer<String> trace) {
        this.run = run;
        this.random = run.random;
        this.trace = trace;
        operator = new SimulatedOperator(run);
        reader = new SimulatedConsumer(run);
        SimulatedProducer producer = new SimulatedProducer(run);
        background = new BackgroundTasks(run);
        JobClient client = new JobClient(run, background);
        jobConsumer = new JobConsumer(client);
        jobAudit = new JobAudit(client);
        if (withJobs) {
            JobProducer jobProducer = new JobProducer(client);
            add("send job", Actor.DELIVERY, 30, jobProducer::send);
            add("decide job", Actor.DELIVERY, 12, jobProducer::decide);
            add("pop", Actor.DELIVERY, 12, jobConsumer::pop);
            add("acknowledge or extend", Actor.DELIVERY, 10, jobConsumer::acknowledgeOrExtend);
            add("pop in order", Actor.DELIVERY, 5, jobConsumer::popInOrder);
            add("acknowledge in order", Actor.DELIVERY, 5, jobConsumer::acknowledgeInOrder);
            add("move retries", Actor.DELIVERY, 6, jobConsumer::moveRetries);
            add("fire timers", Actor.TIMER, 14, background::fireTimers);
            add("observe jobs", Actor.ENVIRONMENT, 2, this::observeJobs);
        }
        audit = new StoreAudit(run, reader, background);
        interleavingPercent = random.oneOf(0, 2, 8);

        add("send", Actor.CLIENT, 24, () -> producer.send(maxBatch));
        add("read", Actor.CLIENT, 10, reader::readSomething);
        add("close responses", Actor.CLIENT, 3, reader::closeResponses);
        add("commit", Actor.CLIENT, 6, operator::commitOffset);
        add("dispatch", Actor.DISPATCHER, 8, () -> background.step(StoreTask.DISPATCH));
        add("flush", Actor.FLUSHER, 8, background::flush);
        add("repair", Actor.REPAIRER, 5, () -> background.step(StoreTask.REPAIR));
        add(
                "write offsets",
                Actor.TICKER,
                4,
                () -> operator.writeCommits(() -> run.store.step(StoreTask.WRITE_OFFSETS)));
        add("watch disk", Actor.TICKER, 3, background::watchDisk);
        add("checkpoint", Actor.HOUSEKEEPER, 4, () -> background.step(StoreTask.CHECKPOINT));
        add("expire", Actor.HOUSEKEEPER, withJobs ? 6 : 3, this::expire);
        add("delete file", Actor.HOUSEKEEPER, 2, () -> background.step(StoreTask.DELETE_FILE));
        add("delete files", Actor.HOUSEKEEPER, 2, () -> background.finish(StoreTask.DELETE_FILE));
        add("put topic", Actor.OPERATOR, 2, () -> operator.putTopic(run.anyTopicName()));
        add("delete topic", Actor.OPERATOR, 1, operator::deleteTopic);
        add("purge topic", Actor.OPERATOR, 1, operator::purgeTopic);
        add("change group", Actor.OPERATOR, 2, operator::changeGroup);
        add("change live setting", Actor.OPERATOR, 1, operator::changeLiveSetting);
        add("change name service value", Actor.OPERATOR, 1, operator::changeNameServiceValue);
        add("reset offset", Actor.OPERATOR, 2, operator::resetOffset);
        add("pass time", Actor.ENVIRONMENT, 4, () -> run.machine.pass(TimeUnit.MINUTES.toMillis(random.below(150))));
        add("fill or free the disk", Actor.ENVIRONMENT, random.percent(30) ? 3 : 0, this::fillOrFreeDisk);
        add(
                "fail a flush",
                Actor.ENVIRONMENT,
                random.percent(20) ? 2 : 0,
                () -> run.faults.failFlushAfter(random.below(12)));
    }

    /** Each process gets its own weights, because some states are reached only if an action is absent for long. */
    private void add(String name, Actor actor, int weight, Runnable body) {
        int factor = actor == Actor.CLIENT ? 1 : random.oneOf(0, 1, 1, 1, 2);
        weighted.addAll(Collections.nCopies(weight * factor, new Action(name, actor, body)));
    }

    /** Reads all jobs first, or a lost job could not be told from an expired one. It leaves a resend in flight alone, which
     * would rightly be stored again if its first copy expired.
     */
    private void expire() {
        if (run.duplicateSearches == 0 && (run.model.jobs.all.isEmpty() || observeJobs())) {

            run.model.jobs.recent.clear();
            background.expire();
        }
    }

    private boolean observeJobs() {
        Actor actor = interruptible;
        interruptible = null;
        try {
            return jobAudit.observe();
        } finally {
            interruptible = actor;
        }
    }

    private void fillOrFreeDisk() {
        if (run.machine.space.isScarce()) {
            run.machine.space.leavePlenty();
        } else {
            run.machine.space.leave(random.percent(30) ? 0 : random.below(8192));
            run.mayBeFull = true;
        }
    }

    void createFirstTopic() {
        if (StoreModel.TOPICS.stream().allMatch(topic -> run.store.metadata().topic(topic) == null)) {
            operator.putTopic(StoreModel.TOPICS.get(0));
        }
    }

    void step() {
        Action action = random.pick(weighted);
        trace.accept(action.name());
        interruptible = action.actor();
        interruptionsLeft = 4;
        try {
            action.body().run();
        } finally {
            interruptible = null;
            run.rethrowFromCallbacks();
        }
        run.faults.requireAlive();
        Violation.unless(
                run.model.indexesMayBeDamaged || run.store.counters().repairs() == 0,
                "a derived index needed repair, and nobody had damaged one");
    }

    /** Runs other actions while the current one blocks on the disk. */
    void interleave() {
        Actor waiting = interruptible;
        if (waiting == null || interruptionsLeft == 0 || !random.percent(interleavingPercent)) {
            return;
        }
        interruptionsLeft--;
        HeldLocks held = HeldLocks.now();
        interruptible = null;
        for (int rest = held == HeldLocks.OTHERS ? 0 : random.between(1, 8); rest > 0; rest--) {
            Action action = random.pick(weighted);
            Actor actor = action.actor();
            boolean free = actor != Actor.ENVIRONMENT && (actor != waiting || actor == Actor.CLIENT);
            if (free && (held == HeldLocks.NONE || PASS_FLUSH_AND_STATE.contains(actor))) {
                trace.accept("  meanwhile: " + action.name());
                action.body().run();
            }
        }
        interruptible = waiting;
    }

    void audit() {
        if (!run.faults.flushFailed() && !run.machine.space.isScarce()) {
            trace.accept("audit");
            audit.perform();
        }
    }

    void lastAudit() {
        audit();
        if (!run.model.jobs.all.isEmpty()) {
            background.watchDisk();
            jobAudit.drain(jobConsumer);
            run.rethrowFromCallbacks();
        }
    }

    void stop() {
        trace.accept("stop");
        reader.expectStop();
        if (operator.writeCommits(run.store::close)) {
            run.model.flushed(run.model.now());
        }
        reader.closeResponses();
        run.rethrowFromCallbacks();
        Violation.unless(!reader.isWaiting(), "a read is still waiting after the stop");
    }
}
