package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.StoreTask;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Picks what happens next in a run, also in the middle of something that waits for the disk. */
final class Workload {
    /** Who does an action. Nobody can do two at once. */
    private enum Actor {
        CLIENT,
        REPAIRER,
        DISPATCHER,
        FLUSHER,
        TICKER,
        HOUSEKEEPER,
        OPERATOR,
        DECIDER,
        TIMER,
        /** Acts only while nobody else does. */
        WORLD
    }

    private record Action(String name, Actor actor, Runnable body) {}

    private static final Set<Actor> PASS_FLUSH_AND_STATE = EnumSet.of(Actor.CLIENT, Actor.REPAIRER, Actor.DISPATCHER);

    private final Run run;
    private final Dice dice;
    private final Consumer<String> trace;
    private final Operator operator;
    private final Reader reader;
    private final Audit audit;
    private final Background background;
    private final JobConsumer jobConsumer;
    private final JobAudit jobAudit;
    private final List<Action> weighted = new ArrayList<>();
    private final int interleavingPercent;
    /** Null between actions, and while others get ahead. */
    private Actor interruptible;

    /** Unbounded, a long look-up would let in sends that make it longer. */
    private int interruptionsLeft;

    Workload(Run run, int maxBatch, boolean withJobs, Consumer<String> trace) {
        this.run = run;
        this.dice = run.dice;
        this.trace = trace;
        operator = new Operator(run);
        reader = new Reader(run);
        Producer producer = new Producer(run);
        background = new Background(run);
        JobDesk desk = new JobDesk(run, background);
        jobConsumer = new JobConsumer(desk);
        jobAudit = new JobAudit(desk);
        if (withJobs) {
            JobProducer jobProducer = new JobProducer(desk);
            add("send job", Actor.DECIDER, 30, jobProducer::send);
            add("decide job", Actor.DECIDER, 12, jobProducer::decide);
            add("pop", Actor.DECIDER, 12, jobConsumer::pop);
            add("acknowledge or extend", Actor.DECIDER, 10, jobConsumer::acknowledgeOrExtend);
            add("pop in order", Actor.DECIDER, 5, jobConsumer::popInOrder);
            add("acknowledge in order", Actor.DECIDER, 5, jobConsumer::acknowledgeInOrder);
            add("move retries", Actor.DECIDER, 6, jobConsumer::moveRetries);
            add("fire timers", Actor.TIMER, 14, background::fireTimers);
            add("observe jobs", Actor.WORLD, 2, this::observeJobs);
        }
        audit = new Audit(run, reader, background);
        interleavingPercent = dice.oneOf(0, 2, 8);

        add("send", Actor.CLIENT, 24, () -> producer.send(maxBatch));
        add("read", Actor.CLIENT, 10, reader::readSomething);
        add("finish answers", Actor.CLIENT, 3, reader::closeResponses);
        add("commit", Actor.CLIENT, 6, operator::commitOffset);
        add("dispatch", Actor.DISPATCHER, 8, () -> background.step(StoreTask.DISPATCH));
        add("flush", Actor.FLUSHER, 8, background::flush);
        add("heal", Actor.REPAIRER, 5, () -> background.step(StoreTask.REPAIR));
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
        add("pass time", Actor.WORLD, 4, () -> run.machine.pass(TimeUnit.MINUTES.toMillis(dice.below(150))));
        add("fill or free the disk", Actor.WORLD, dice.percent(30) ? 3 : 0, this::fillOrFreeDisk);
        add("fail a force", Actor.WORLD, dice.percent(20) ? 2 : 0, () -> run.faults.failFlushAfter(dice.below(12)));
    }

    /** Each run has a mix of its own: some states are reached only if an action stays away for long. */
    private void add(String name, Actor actor, int weight, Runnable body) {
        int factor = actor == Actor.CLIENT ? 1 : dice.oneOf(0, 1, 1, 1, 2);
        weighted.addAll(Collections.nCopies(weight * factor, new Action(name, actor, body)));
    }

    /** Nothing may expire unseen, or its loss could not be told from that. */
    private void expire() {
        if (run.model.jobs.all.isEmpty() || observeJobs()) {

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
            run.machine.space.leave(dice.percent(30) ? 0 : dice.below(8192));
            run.mayBeFull = true;
        }
    }

    void createFirstTopic() {
        if (Model.TOPICS.stream().allMatch(topic -> run.store.metadata().topic(topic) == null)) {
            operator.putTopic(Model.TOPICS.get(0));
        }
    }

    void step() {
        Action action = dice.pick(weighted);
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
                "a view needed repair, and nobody had damaged one");
    }

    /** Called while the present action waits for the disk. */
    void letOthersAhead() {
        Actor waiting = interruptible;
        if (waiting == null || interruptionsLeft == 0 || !dice.percent(interleavingPercent)) {
            return;
        }
        interruptionsLeft--;
        HeldLocks held = HeldLocks.now();
        interruptible = null;
        for (int rest = held == HeldLocks.OTHERS ? 0 : dice.between(1, 8); rest > 0; rest--) {
            Action action = dice.pick(weighted);
            Actor actor = action.actor();
            boolean free = actor != Actor.WORLD && (actor != waiting || actor == Actor.CLIENT);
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
