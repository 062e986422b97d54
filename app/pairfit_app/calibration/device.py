"""Choose the device. The last one used is connected, in silence, as soon as it is found."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QRadioButton

from pairfit.playback.device import Device
from pairfit.playback.routes import ROUTES, RouteName
from pairfit.session.device.state import ConnectionState
from pairfit.session.view import View
from pairfit_app.backend import Backend, in_thread
from pairfit_app.controls.basics import (
    button,
    card,
    choice,
    column,
    exclusive,
    highlight,
    label,
    row,
)
from pairfit_app.controls.cautions import CautionBar
from pairfit_app.controls.panel import Panel

HANDS_FREE = "The device is in its hands-free mode, which cuts the treble. Switch it to stereo."


class DeviceCard(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._devices: list[Device] = []
        self._is_searching = False
        self.devices = choice("Device", {})
        self.devices.setPlaceholderText("Choose the aids, headphones or audiometer")
        self.devices.activated.connect(self._connect)
        self.reconnect = button("Co&nnect", self._connect, "primary")
        self.refresh = button("&Refresh", self._refresh)
        self.status, self.caution = label("", "muted"), CautionBar()
        self.routes = {name: QRadioButton(route.title) for name, route in ROUTES.items()}
        exclusive(self, *self.routes.values())
        for name, option in self.routes.items():
            option.clicked.connect(partial(self._choose_route, name))
        picker = row(self.devices, self.reconnect, self.refresh)
        picker.setStretch(0, 1)
        routes = row(*self.routes.values(), None)
        self.setLayout(column(card("Device", picker, routes, self.status, self.caution)))
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        """The aids may have been paired since. After a fault, its notice is to be read first."""
        super().showEvent(event)
        connection = self.backend.view.connection
        if connection.status == "none" and not (connection.notice or self._is_searching):
            self._refresh()

    def show_view(self, view: View) -> None:
        connection = view.connection
        is_idle, is_chosen = connection.status == "none", self.devices.currentIndex() >= 0
        self.reconnect.setVisible(is_idle and is_chosen)
        self.refresh.setEnabled(not self._is_searching)
        is_missing = connection.device is not None or not self._devices
        highlight(self.refresh, is_idle and is_missing and not is_chosen)
        self.status.setText(self._status(connection))
        is_hands_free = connection.status == "connected" and connection.stream.hands_free
        self.caution.say(connection.notice or (HANDS_FREE if is_hands_free else ""))
        for option in self.routes.values():
            option.setEnabled(connection.status == "connected")
        self.routes[connection.route].setChecked(True)

    def _status(self, connection: ConnectionState) -> str:
        if connection.status == "connecting":
            return f"Connecting to {connection.device}…"
        if connection.status == "connected":
            return f"Connected. pairfit plays only to {connection.device}, and stops if it is lost."
        if self._is_searching:
            return "Looking for devices…"
        if not self._devices:
            return "No device was found. Pair or plug one in, then press Refresh."
        if connection.device and connection.device not in self._devices:
            return (
                f"{connection.device} was not found. Switch it on and refresh, or choose another."
            )
        return "Not connected."

    def _refresh(self) -> None:
        self._is_searching = True
        self.backend.when_done(in_thread(self.backend.find_devices), self._list, self._list_failed)
        self.show_view(self.backend.view)

    def _list(self, devices: list[Device]) -> None:
        connection = self.backend.view.connection
        last = connection.device
        if connection.status != "none" and last and last not in devices:
            devices = [last, *devices]  # A card that is in use hides from other processes.
        self._devices, self._is_searching = devices, False
        self.devices.clear()
        self.devices.addItems([f"{d}{' (hands-free)' if d.hands_free else ''}" for d in devices])
        self.devices.setCurrentIndex(devices.index(last) if last in devices else -1)
        self.show_view(self.backend.view)
        if connection.status == "none" and last in devices:
            self._connect()

    def _list_failed(self, message: str) -> None:
        self._list([])
        self.backend.failed.emit(message)

    def _connect(self) -> None:
        device = self._devices[self.devices.currentIndex()]
        self.backend.do(lambda controller: controller.connect(device))

    def _choose_route(self, route: RouteName) -> None:
        self.backend.do(lambda controller: controller.choose_route(route))
