package io.keelmq.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Starts the Chromium on the PATH. As a JUnit extension, it skips the tests if Chromium is not installed. */
final class Chromium implements ExecutionCondition {
    private static final Optional<File> BROWSER = onPath("chromium").or(() -> onPath("chromium-browser"));
    private static final Optional<File> DRIVER = onPath("chromedriver");

    private static Optional<File> onPath(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .map(Path::toFile)
                .findFirst();
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        if (BROWSER.isPresent() && DRIVER.isPresent()) {
            return ConditionEvaluationResult.enabled("Chromium is installed");
        }
        String reason = "The console's browser tests are skipped: chromium and chromedriver are not both on the PATH.";
        // Maven sends System.err to a file, but shows what goes to the descriptor itself.
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8).println(reason);
        return ConditionEvaluationResult.disabled(reason);
    }

    /** Given both programs, Selenium does not run its manager, which would download them and send statistics. */
    static ChromeDriver start() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(BROWSER.orElseThrow())
                .addArguments(
                        "--headless",
                        "--window-size=1280,1000",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // it does not start as root otherwise
        }
        options.setCapability("goog:loggingPrefs", Map.of("browser", "WARNING"));
        return new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(DRIVER.orElseThrow())
                        .usingAnyFreePort()
                        .build(),
                options);
    }
}
