name: spanish-support
description: A broadband fault, in Spanish, with a case number from a tool and an appointment that changes street.
tags: [support, single-fact, update, tools, spanish]
system: Atiendes a los clientes de una compañía de internet. Responde en español y en pocas palabras.
turns:
  - user: Llevo desde ayer sin conexión. Vivo en la calle Almendralejo.
    calls:
      - tool: abrir_incidencia
        input: { motivo: sin conexión }
        result: Incidencia abierta con el número AV6139.
        id: incidencia
    assistant: Lo siento. Ya he abierto una incidencia.
  - user: El rúter tiene una luz roja que parpadea.
    assistant: Eso indica que no le llega señal. ¿Está bien encajado el cable fino?
  - user: Sí. Lo he apagado y encendido dos veces.
    assistant: Entonces tendrá que ir un técnico.
  - user: Yo estaré trabajando. Le abrirá mi vecina, la señora Iruretagoyena.
    assistant: De acuerdo, lo anoto en el aviso.
    id: vecina
  - user: ¿Me cobrarán la visita?
    assistant: No, si la avería está en nuestra red o en el equipo.
  - user: Perdone, le di mi dirección antigua. Ahora vivo en la calle Peñíscola.
    assistant: Gracias, queda corregida.
    id: calle
  - user: ¿Puedo usar los datos del móvil mientras tanto?
    assistant: Sí, le activo un bono gratuito hasta que se resuelva.
  - user: ¿Y me descontarán los días sin servicio?
    assistant: Aparecerán restados en la próxima factura.
  - {
      user: "¿Cuál es el número de mi incidencia?",
      expect: AV6139,
      evidence: [incidencia],
      category: single-fact,
      aside: true,
    }
  - {
      user: "¿Cómo se apellida quien abrirá la puerta?",
      expect: Iruretagoyena,
      evidence: [vecina],
      category: single-fact,
      aside: true,
    }
  - user: ¿A qué calle irá el técnico? Diga solo el nombre.
    expect: { all: [Peñíscola], none: [Almendralejo] }
    evidence: [calle]
    category: update
    aside: true
