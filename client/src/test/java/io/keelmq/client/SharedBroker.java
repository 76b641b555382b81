package io.keelmq.client;

import io.keelmq.broker.EmbeddedBroker;
import java.util.Map;

/** Starts the broker that the tests share: KeelMQ or, in the profile {@code rocketmq}, Apache RocketMQ. */
final class SharedBroker {
    static final boolean IS_ROCKETMQ = Boolean.getBoolean("keelmq.test.rocketmq");
    static final Map<String, String> SETTINGS = Map.of(
            "messageDelayLevel", "1s ".repeat(18).strip(),
            "transactionTimeOut", "1000",
            "transactionCheckInterval", "1000",
            "enablePropertyFilter", "true",
            "recallMessageEnable", "true");

    private static String nameService;
    private static Runnable restart;

    private SharedBroker() {}

    static synchronized String nameService() {
        if (nameService == null) {
            Runnable close;
            if (IS_ROCKETMQ) {
                RocketMq rocketMq = new RocketMq(SETTINGS);
                nameService = rocketMq.nameService();
                restart = rocketMq::restartBroker;
                close = rocketMq::close;
            } else {
                EmbeddedBroker broker = EmbeddedBroker.start(SETTINGS);
                nameService = broker.nameService();
                restart = broker::restart;
                close = broker::close;
            }
            Runtime.getRuntime().addShutdownHook(new Thread(close));
        }
        return nameService;
    }

    /** Call this only from a test that runs in isolation. */
    static synchronized void restart() {
        restart.run();
    }
}
