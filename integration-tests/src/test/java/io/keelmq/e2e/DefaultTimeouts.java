package io.keelmq.e2e;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Sets Awaitility's defaults for every test of this module. Its own ten seconds are too short for an election or a JVM
 * start while other tests use all CPUs.
 */
public final class DefaultTimeouts implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        Awaitility.setDefaultTimeout(ChildProcess.TIMEOUT);
        Awaitility.setDefaultPollDelay(Duration.ZERO);
    }
}
