"""litscreen's own pages, as a person uses them."""

from tests.support.browser import new_page

PHONE = {"width": 360, "height": 740}


def signed_in(browser, backend, user):
    """A page that collects its script errors in `faults`."""
    page = new_page(browser)
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.goto(backend.url)
    fill_in_account(page, user)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Reviews", exact=True).wait_for()
    return page


def fill_in_account(page, user):
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(user.password)


def press(page, label, within=None):
    """Press a button, and return the messages of the page that it leads to."""
    with page.expect_navigation():
        (within or page).get_by_role("button", name=label).first.click()
    return messages(page)


def press_key(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    return messages(page)


def messages(page):
    return " ".join(page.locator(".message:visible").all_inner_texts())


def tab_to(page, target):
    """With the keyboard alone."""
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The Tab key never reaches {target}")


def assert_usable(page):
    """It fits a phone, and every field has a name."""
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page.url
    page.set_viewport_size(size)
    fields = page.locator("input:not([type=hidden]), textarea, select")
    assert fields.evaluate_all("all => all.filter(f => !f.labels.length).map(f => f.name)") == []
