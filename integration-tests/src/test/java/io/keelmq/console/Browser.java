package io.keelmq.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.EmbeddedBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Drives the console in Chromium as an operator would. Pages redraw themselves, so it never keeps an element. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver = Chromium.start();

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .ignoreExceptionsMatching(
                        e -> e instanceof StaleElementReferenceException || e instanceof NoSuchElementException)
                .untilAsserted(assertion);
    }

    /** The route is what follows {@code #/}. */
    void open(EmbeddedBroker broker, String route) {
        driver.get(broker.console() + "#/" + route);
    }

    /** Headless Chromium has no dialog for a name and secret, so they go into the address. */
    void openAs(String credentials, EmbeddedBroker broker, String route) {
        driver.get(broker.console().toString().replace("://", "://" + credentials + "@") + "#/" + route);
    }

    void reload() {
        driver.navigate().refresh();
    }

    void back() {
        driver.navigate().back();
    }

    /** Stops the page's polling, and resets its storage and the emulated screen. */
    void leave() {
        run("if (location.protocol === 'http:') localStorage.clear()");
        driver.get("about:blank");
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        preferColours("light");
    }

    void preferColours(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    void narrowTo(int pixels) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** The text of each visible match, with one space for each run of white space. */
    List<String> texts(String selector) {
        List<?> texts = (List<?>) run(
                "return [...document.querySelectorAll(arguments[0])]"
                        + ".filter((element) => element.checkVisibility()).map((element) => element.innerText)",
                selector);
        return texts.stream()
                .map(text -> text.toString().replaceAll("\\s+", " ").strip())
                .toList();
    }

    List<String> rows() {
        return texts("tbody tr");
    }

    void sees(String... parts) {
        eventually(() -> assertThat(String.join(" ", texts("body"))).contains(parts));
    }

    /** The first link, button, option or fold with this text. */
    void click(String text) {
        eventually(() -> driver.findElement(
                        By.xpath("//*[self::a or self::button or self::option or self::summary][normalize-space()='%s']"
                                .formatted(text)))
                .click());
    }

    WebElement field(String name) {
        return driver.findElement(By.name(name));
    }

    void type(String name, CharSequence... keys) {
        eventually(() -> assertThat(field(name).isDisplayed()).isTrue());
        field(name).clear();
        field(name).sendKeys(keys);
    }

    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** The name of the focused field, or the text of whatever else has the focus. */
    String focused() {
        return (String) run("return document.activeElement.name || document.activeElement.innerText");
    }

    /** Returns the script errors, content security policy violations and failed requests since the last call. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
